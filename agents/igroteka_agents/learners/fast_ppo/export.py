"""From the model to a policy file's network."""

from torch import nn

from igroteka_agents.learners.fast_ppo.model import Model
from igroteka_agents.learners.fast_ppo.planning import TOLL_GAIN
from igroteka_agents.learners.fast_ppo.view import View
from igroteka_agents.learners.settings import Fast
from igroteka_agents.policies.fit import Fit
from igroteka_agents.policies.layers import Critic, Layer, Memory, floats_of
from igroteka_agents.policies.network import Header, Network
from igroteka_agents.policies.planner import Planner


def network(model: Model, view: View, fit: Fit, settings: Fast) -> Network:
    """A copy of the model, which reads raw observations."""
    choices, eye = sum(fit.action_sizes), model.eye
    trunk, convolutions = _layers(model.trunk), list(eye.layers) if eye else []
    head = _columns(Layer.of(model.head), slice(choices // view.rows))
    head = Layer(head.weight * model.gain, head.bias)
    layers, memory = _on_raw_inputs([*trunk, head], model, view), None
    if model.memory is not None:
        seen, held, recall = _layers(model.memory)
        seen = seen if trunk else _on_raw_inputs([seen], model, view)[0]
        memory = Memory(seen, held, _columns(recall, slice(choices)))
    if view.rows > 1:  # a bias that all actions share decides nothing, and only rounds the scores
        layers[-1].bias[:] = 0
    header = Header(
        fit=fit,
        architecture=view.architecture,
        activation=settings.activation,
        masks=True,
        samples=settings.samples,
        picture=view.picture,
        strides=eye.strides if eye else [],
        critic_reads="features" if model.critic is None and trunk else "inputs",
    )
    kernels = [floats_of(kernel.permute(2, 3, 1, 0)) for kernel in (eye.kernels() if eye else [])]
    filters = tuple(map(Layer, kernels, (floats_of(layer.bias) for layer in convolutions)))
    embedding = floats_of(eye.embedding.weight) if eye and eye.embedding else None
    valuing = value_layers(model, view)[-1 if header.critic_reads == "features" else 0 :]
    critic = Critic(tuple(valuing), _recalled_value(model))
    return Network(header, tuple(layers), filters, embedding, memory, critic, _planner(model, view))


def value_layers(model: Model, view: View) -> list[Layer]:
    """A copy of the layers that lead from the network's raw inputs to their value."""
    if model.critic is not None and model.value_head is not None:
        *hidden, value = *_layers(model.critic), Layer.of(model.value_head)
    else:
        *hidden, value = *_layers(model.trunk), _columns(Layer.of(model.head), slice(-1, None))
    spread, mean = floats_of(model.value_scaler.spread), floats_of(model.value_scaler.mean)
    value = Layer(value.weight * spread, value.bias * spread + mean)
    return _on_raw_inputs([*hidden, value], model, view)


def _planner(model: Model, view: View) -> Planner | None:
    if model.planning is None:
        return None
    weight, bias = Layer.of(model.planning.tolls)
    (tolls,) = _on_raw_inputs([Layer(weight * TOLL_GAIN, bias)], model, view)
    return Planner(tolls, Layer.of(model.planning.wishes))


def _recalled_value(model: Model) -> Layer | None:
    if model.memory is None:
        return None
    spread = floats_of(model.value_scaler.spread)
    return Layer(*(x * spread for x in _columns(Layer.of(model.memory.recall), slice(-1, None))))


def _on_raw_inputs(layers: list[Layer], model: Model, view: View) -> list[Layer]:
    """With the scaling of the observation's numbers folded into the first layer."""
    spread, mean = floats_of(model.scaler.spread), floats_of(model.scaler.mean)
    weight, scaled = layers[0].weight.copy(), slice(len(layers[0].weight) - len(mean), None)
    weight[scaled] /= spread[:, None]
    return [Layer(view.widened(weight), layers[0].bias - mean @ weight[scaled]), *layers[1:]]


def _layers(module: nn.Module) -> list[Layer]:
    return [Layer.of(each) for each in module.children() if isinstance(each, nn.Linear)]


def _columns(layer: Layer, part: slice) -> Layer:
    return Layer(layer.weight[:, part].copy(), layer.bias[part].copy())
