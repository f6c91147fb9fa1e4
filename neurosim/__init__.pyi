from neurosim.api.model import Model as Model
from neurosim.api.model import open as open
from neurosim.language import InputError as InputError

__version__: str
RESOURCES: str
