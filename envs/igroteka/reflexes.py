"""The best rule of thumb that we found for each of the benchmark's tasks, in at most 20 lines.

A reflex learns nothing, remembers nothing and steps no game. If one did well, its task would have
a short cut. Their numbers were searched on other episodes than the benchmark's.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka import aids
from igroteka.fleet_battle.catalogue import CATALOGUE, NAMES, SHIPS
from igroteka.mistakes import BadValue
from igroteka.monster_land.channels import CHANNELS, MIDDLE, WINDOW
from igroteka.monster_land.names import MIDSTREAM, SIDE, STEPS, TAKE, Action, Item
from igroteka.tetris.pieces import PIECE_OF, SHAPE_WIDTH, SPAN, UNDERSIDE, WIDTH
from igroteka.tetris.state import Key

Array = NDArray[Any]
Parts = dict[str, Array]  # of the observations, by name, with a row for each lane
Rule = Callable[[Parts, Array, Array], Array]  # (parts, masks, uniform noise) -> actions


def reflex(envs: Any) -> Callable[[Array, Array, Array], Array]:
    """The policy of these envs' task."""
    if envs.task.name not in RULES:
        raise BadValue(f"only the benchmark's tasks have a reflex, and {envs.task.name} is none")
    rule, layout, declared = RULES[envs.task.name], envs.observation_layout, envs.task.options
    for name in envs.observation_options.keys() & {"obs_type", "market"}:
        if envs.options[name] != declared[name].default:
            raise BadValue(
                f"the reflex of {envs.task.name} needs {name}={declared[name].default!r}"
            )

    def policy(observations: Array, masks: Array, starts: Array) -> Array:
        aids.note("the reflex")
        parts = {name: observations[..., part] for name, part in layout.items()}
        return rule(parts, masks, envs.policy_noise(len(STEPS)))

    return policy


_ROTATIONS = np.array([np.resize(np.flatnonzero(piece == PIECE_OF), 4) for piece in PIECE_OF])


def tetris_cells(seen: Parts, masks: Array, noise: Array) -> Array:
    """Steer to where the piece would lie low, leave no gap, and touch its neighbours."""
    left, shape = seen["falling_column"].argmax(1), seen["falling_shape"].argmax(1)
    outline = -seen["cells"].reshape(len(left), -1, 2 * WIDTH - 1).argmax(1)
    heights = np.take_along_axis(outline, WIDTH - 1 - left[:, None] + np.arange(WIDTH), 1)
    walled = np.pad(heights, ((0, 0), (1, SPAN)), constant_values=30)
    own, columns = _ROTATIONS[shape], 1 + np.arange(WIDTH)
    underside, wide = UNDERSIDE[own][:, :, None], SHAPE_WIDTH[own][..., None]
    under = walled[:, None, np.add.outer(columns, np.arange(SPAN))] - underside
    level = under.max(3)
    gaps = (level[..., None] - under) * (underside < SPAN)
    flanks = walled[:, None, :WIDTH], np.take_along_axis(walled[:, None], columns + wide, 2)
    contact = sum((flank - level).clip(-2, 3) for flank in flanks)
    cost = level + 3 * (gaps > 0).sum(3) + (gaps.sum(3) - wide - contact) / 2
    turn, column = np.divmod(cost.reshape(len(left), -1).argmin(1), WIDTH)
    cases = [own[np.arange(len(left)), turn] != shape, column < left, column > left]
    return np.select(cases, [Key.ROTATE, Key.LEFT, Key.RIGHT], Key.DROP)


def _keys(forward: Array, to_the_right: Array, fire: Array) -> Array:
    turn = np.select([to_the_right < 0, to_the_right > 0], [1, 2], 0)
    return np.column_stack(np.broadcast_arrays(forward, turn, 0, fire, 0)).astype(int)


def kombat_arenas(seen: Parts, masks: Array, noise: Array) -> Array:
    """Charge a foe and fire; else turn when hurt or at a wall; else make for what is needed."""
    foe, walls, status = seen["opponent"], seen["walls"], seen["status"]
    sighted, aim, in_sights = foe[:, 7] > 0, foe[:, 8], foe[:, 9] > 0
    loaded, hurt = status[:, 12:18], status[:, 3] > 0
    items = seen["items"].reshape(len(foe), -1, 2)[:, [0, 1, 2, 5, 6, 7, 8, 9]]
    pull = items[..., 0] * np.hstack([4 * (status[:, :3] < [0.7, 0.3, 2]), 1 - loaded[:, 1:]])
    item = items[np.arange(len(foe)), pull.argmax(1), 1]
    open_side = walls[:, :8].mean(1) - walls[:, 8:].mean(1)
    blocked = walls[:, 6:10].max(1) > 0.87
    cases = [sighted, hurt | blocked, pull.any(1)]
    turns = [aim * (abs(aim) > 0.22), np.ones(len(aim)), item * (abs(item) > 0.1)]
    turn = np.select(cases, turns, open_side * (abs(open_side) > 0.1))
    forward = np.where(sighted, ~loaded.any(1) | (foe[:, 0] < 0.65), ~blocked)
    return _keys(forward, turn, in_sights | (sighted & (abs(aim) < 0.5)))


def kombat_pixels(seen: Parts, masks: Array, noise: Array) -> Array:
    """Charge a player's colours on the horizon, and fire when they are ahead; else circle."""
    _, rows, columns, _ = seen["view"].shape
    red, green, blue = np.moveaxis(seen["view"][:, rows // 3 : rows // 2 + 1].astype(int), 3, 0)
    figure = ((green > red + 40) & (green > blue + 40)) | ((blue > red + 70) & (blue > green + 60))
    figure |= (red > 150) & (red > 2.5 * green) & (red > 4 * blue)
    weights = figure.sum(1)
    aside = weights @ (np.arange(columns) + 0.5 - columns / 2) / np.maximum(weights.sum(1), 1)
    sighted = weights.any(1)
    turn = np.where(sighted, aside * (abs(aside) >= 2.5), 1)
    return _keys(sighted | (noise[:, 0] < 0.9), turn, sighted & (abs(aside) < 3))


def _walk(cells: Array, afloat: Array, liked: Array) -> Array:
    """Adds to how much each step is `liked`: towards gold and springs, and not into harm."""
    reach = len(cells[0]) // 2
    ways = np.argwhere(np.ones(cells.shape[1:3]))[:, None] - reach
    has = dict(zip(CHANNELS, np.moveaxis(cells > 0, 3, 0), strict=True))
    barred = has["rock"] | has["trap"] | has["anchar"] | has["monster"]
    barred |= has["water"] != afloat[:, None, None]
    lure = ((has["gold"] + 0.3 * has["spring"]) * ~barred).reshape(len(cells), -1)
    steps = lure @ ((1 + np.hypot(*(ways - STEPS).T)) ** -3).T + liked
    return np.asarray(steps - 9 * barred[:, reach + STEPS[:, 0], reach + STEPS[:, 1]])


def _choose(seen: Parts, masks: Array, steps: Array, liked: dict[int, Any]) -> Array:
    calm = np.where(seen["shift"][:, 2] > 0, 9, -9)
    scores = np.pad(steps, ((0, 0), (0, masks.shape[1] - len(STEPS))), constant_values=-5)
    usual: dict[int, Any] = {Action.WAIT: -4, Action.EVADE: 1, Action.DRINK: 5, Action.STOP: calm}
    for action, liking in {**usual, **liked}.items():
        scores[:, action] = liking
    return np.asarray(np.where(masks, scores, -np.inf).argmax(1))


def monster_land_escape(seen: Parts, masks: Array, noise: Array) -> Array:
    """Sail in, spear a serpent that is up, raise gold, and leave with 12 or on seeing another."""
    near = slice(MIDDLE - 4, MIDDLE + 5)
    cells = seen["map"].reshape(len(masks), SIDE, SIDE, -1)[:, near, near]
    steps = _walk(cells, seen["inventory"][:, Item.BOAT] > 0, 0.01 * noise)
    row, column = np.rint(seen["position"].T * ((SIDE - 1) / 255))[..., None]
    home = (seen["gold"] >= 12 * 2.55) | (seen["serpent"][:, 3:] > 0)
    way = abs(row + STEPS[:, 0] - MIDSTREAM) + 1.5 * STEPS[:, 1]
    steps += np.where(home, -way, 0.02 * STEPS[:, 1] - 9 * (column + STEPS[:, 1] == 0))
    throw = np.where(seen["duel"][:, 0] > 0, 9, -9)
    return _choose(seen, masks, steps, {Action.ENTER_BY_RIVER: 9, Action.THROW: throw})


def monster_land_fog(seen: Parts, masks: Array, noise: Array) -> Array:
    """Keep keys against traps. Walk to gold, or else the way that Strength and gold spell."""
    cells = seen["sight"].reshape(len(masks), WINDOW, WINDOW, -1)
    heading = STEPS[3 * (seen["strength"][:, 0].astype(int) + seen["gold"][:, 0]) % len(STEPS)]
    along = heading @ STEPS.T / np.hypot(*heading.T)[:, None] / np.hypot(*STEPS.T)
    keys = cells[..., list(CHANNELS).index("key")] > 0
    room = seen["inventory"].sum(1, keepdims=True) < 250
    liked = 0.15 * (noise + along) + 0.3 * room * keys[:, 2 + STEPS[:, 0], 2 + STEPS[:, 1]]
    steps = _walk(cells, np.zeros(len(masks), bool), liked)
    picking = np.where(keys[:, 2, 2], 6, -9)
    return _choose(seen, masks, steps, {TAKE + Item.KEY: 9, Action.PICK_UP: picking})


_ANGLES = np.arange(8) * np.pi / 4
_WAYS = np.vstack([[0, 0], np.column_stack([np.sin(_ANGLES), -np.cos(_ANGLES)])])
_MOVES = np.vstack([4 * _WAYS, 2 * _WAYS])  # unfocused, then focused


def bullet_hell_swarm(seen: Parts, masks: Array, noise: Array) -> Array:
    """Take the move that would meet a threat last, and keep low in the middle."""
    threats = seen["threats"].reshape(len(masks), -1, 1, 8)
    place, along = seen["position"][:, None] * [192, 224], threats[..., 6:]
    moves = ((place + 6 * _MOVES).clip([-184, -208], [184, 208]) - place) / 6
    relative = 96 * threats[..., :2], 8 * threats[..., 2:4] - moves[:, None]
    offset, drift = (x - (x * along).sum(3, keepdims=True) * along for x in relative)
    drift = np.where(abs(drift) < 1e-3, 1e-3, drift)
    middle, span = -offset / drift, (16 * threats[..., 4:5] + 2.3) / abs(drift)
    enter = np.maximum((middle - span).max(3), np.maximum(30 * threats[..., 5], 1))
    meets = (enter <= (middle + span).min(3)) & (threats[..., 4] > 0)
    fear = (meets * (1 - enter / 12).clip(0)).max(1)
    astray = abs(seen["position"][:, None] + moves / 20 - [0, 0.7]).sum(2)
    focus, way = np.divmod((fear + 0.1 * astray).argmin(1), len(_WAYS))
    return np.column_stack([way, focus])


def bullet_hell_pixels(seen: Parts, masks: Array, noise: Array) -> Array:
    """Shoot, shy away from what hurts, line up under an enemy, and bomb when hit."""
    red, green, blue = (seen[part][..., 0] for part in ("threats", "player", "enemies"))
    rows, columns = np.mgrid[-16:16, -16:16].reshape(2, -1, 1)
    dread = np.exp(-np.hypot(columns - _WAYS[:, 0], rows + 1 - _WAYS[:, 1]) / 0.6)
    fear = ((red[:, :, :32] == 255) | (blue[:, :, :32] == 255)).reshape(len(red), -1) @ dread
    row, column = np.divmod(green[:, :, 32:60].reshape(len(red), -1).argmax(1), 28)
    foes = (blue[:, :, 32:60] == 255).sum(1) / (1 + abs(np.arange(28) - column[:, None]))
    wish = np.column_stack([np.where(foes.any(1), foes.argmax(1), 14) - column, 27 - row])
    way = (fear - 0.005 * np.sign(wish) @ _WAYS.T).argmin(1)
    return np.column_stack(np.broadcast_arrays(way, 1, 1, red[:, -1, 67] > 0))


_MIGHT = np.sqrt([x.attack * (x.armour + 2 * x.shield) for x in CATALOGUE.values()])
_FAVOUR = np.exp([-0.46, 0, 0, 0.17, 0.09, -0.06, 0.14, 0.11, 0.36, 0.11, 0, -0.07])  # by ship
_COSTS = np.array([unit.cost for unit in CATALOGUE.values()])


def fleet_market(seen: Parts, masks: Array, noise: Array) -> Array:
    """Rate each ship against the report by Lanchester's square law, and attack at good odds."""
    rapid = np.maximum(6 * seen["rapid_fire"].reshape(len(masks), len(_COSTS), -1), 1)
    costs, foes = _COSTS * 2 ** seen["prices"], seen["defenders"]
    heads = foes / costs / (foes / costs).sum(1, keepdims=True).clip(1e-12)
    volley = 1 / (heads[:, None] / rapid).sum(2).clip(0.1)
    incoming = ((foes * _MIGHT / costs)[..., None] * rapid**0.36).sum(1).clip(1e-9)
    edge = (_MIGHT / costs * volley**0.3 / incoming)[:, :SHIPS] * _FAVOUR
    ours = (seen["ships"] * edge).sum(1) + 0.85 * seen["treasury"][:, 0] * edge.max(1)
    odds = ours * (1 + seen["odds"][:, 0]) / (1.001 - seen["odds"][:, 0])
    attack = odds > 1.3 - 1.2 * seen["loot"][:, 0] + 0.33 * seen["turn"][:, 0]
    action = np.zeros((len(masks), SHIPS + 2), int)
    action[np.arange(len(masks)), edge.argmax(1)] = 4 * attack
    action[:, NAMES.index("hauler")] = attack & (seen["cargo"][:, 0] < 0)
    action[:, -1] = attack
    return action


RULES: dict[str, Rule] = {
    rule.__name__.replace("_", "-"): rule
    for rule in (
        *(tetris_cells, kombat_arenas, kombat_pixels, monster_land_escape, monster_land_fog),
        *(bullet_hell_swarm, bullet_hell_pixels, fleet_market),
    )
}
