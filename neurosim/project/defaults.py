"""The network and the training that a new table of data gets, chosen to learn well as they are."""

from neurosim.data.encoding import examples_of
from neurosim.data.split import TRAINING
from neurosim.data.table import Data
from neurosim.engine.settings import Training
from neurosim.project import checks
from neurosim.project.document import Layer, Network, Project
from neurosim.project.edits import is_truth_table, partner_of


def project_for(data: Data, title: str = "") -> Project:
    checks.check_data(data)
    output = Layer(partner_of(data))
    examples = examples_of(data)
    rows, inputs = examples.counts[TRAINING], len(examples.encoder.names)
    if is_truth_table(data):
        hidden = Layer("sigmoid", max(4, 2 * inputs))
        training = Training(rate=0.5 if output.activation == "sigmoid" else 0.2, epochs=2000)
    else:
        hidden = Layer("relu", 16 if inputs <= 12 else 32 if inputs <= 40 else 64)
        batch = 16 if rows < 500 else 32 if rows < 5000 else 64
        # About the same number of updates whatever the size, and at least a few passes.
        epochs = min(max(round(2000 * batch / rows, -1), 10), 300)
        rate = 0.01 if inputs <= 12 else 0.003 if inputs <= 200 else 0.001
        # A few rows of several inputs are easy to learn by heart. A plane or a curve needs detail.
        sparse = rows < 500 and inputs > 2 and output.activation in ("sigmoid", "softmax")
        l2 = 0.007 if sparse else 0.001
        training = Training(
            optimizer="adam", rate=rate, batch=batch, epochs=int(epochs), shuffle=True, l2=l2
        )
    return Project(data, Network((hidden, output)), title=title, training=training)
