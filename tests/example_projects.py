"""Variations on the ready-made examples, for tests."""

from msgspec.structs import replace

from neurosim.data.datasets.generators import generate, recipe_for
from neurosim.engine.settings import Training
from neurosim.project.examples.handout_examples import step_neuron
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import LayerConfig, NetworkConfig, PlaybackSettings
from neurosim.project.target_coding import usual_output_activation


def generated_data(name):
    return generate(recipe_for(name))


def perceptron(name, weights, bias, **training):
    """Return a perceptron with these starting weights, on the generated data of this name."""
    return Project(
        generated_data(name),
        step_neuron(weights, bias),
        training=Training(rule="perceptron", **training),
        view=PlaybackSettings("medium"),
    )


def network(name, widths, activation, **training):
    """Return a dense network with these hidden layers, on the generated data of this name."""
    data = generated_data(name)
    layers = (
        *(LayerConfig(activation, units) for units in widths),
        LayerConfig(usual_output_activation(data)),
    )
    default = Training(batch=10, shuffle=True, epochs=500)
    return Project(data, NetworkConfig(layers), training=replace(default, **training))
