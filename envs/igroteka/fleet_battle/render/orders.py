"""A raid's orders in words: what each would cost and bring, and what came of the last."""

from typing import NamedTuple

from igroteka.fleet_battle.catalogue import SHIPS
from igroteka.fleet_battle.games import MAIN, Battle, Order, World
from igroteka.fleet_battle.render.facts import LABELS, can
from igroteka.fleet_battle.render.layout import BAD, GOLD, GOOD, GREY, WHITE
from igroteka.fleet_battle.render.ledger import Verdict
from igroteka.fleet_battle.render.lettering import Piece, figure, words
from igroteka.fleet_battle.rules import raid
from igroteka.fleet_battle.rules.skirmish import value_of
from igroteka.fleet_battle.state import ATTACKER, ROUNDS, Counts, Kind, Mission, Result
from igroteka.kit import Records


class _Prize(NamedTuple):
    name: str
    percent: int  # of the planet's resources
    when: str


_PRIZES = {
    Order.INFECT: _Prize("tribute", raid.TRIBUTE_PERCENT, " on every later turn"),
    Order.DESTROY: _Prize("bounty", raid.BOUNTY_PERCENT, ""),
}

SAVING_NOTE = (
    words("The shares divide the treasury, after any fee. This one stays unspent."),
    words("With no share on any ship, you buy nothing."),
    words(f"Ships count in your net worth at their cost. You may own {raid.MOST_SHIPS}."),
)


def _able(kinds: Records[Kind], order: Order) -> list[int]:
    return [kind for kind in range(SHIPS) if can(kinds[kind], raid.MISSIONS[order])]


def explain(kinds: Records[Kind], chosen: Order, resources: int) -> list[list[Piece]]:
    """A paragraph for each order. `resources` are as scouted."""
    texts = {
        Order.PASS: "buy, and stay at home.",
        Order.ATTACK: f"destroy every defender in {ROUNDS} rounds to plunder half of the "
        "resources, as far as your survivors have cargo space.",
    }
    for order, prize in _PRIZES.items():
        ships = " or ".join(LABELS[kind] for kind in _able(kinds, order))
        texts[order] = f"attack for a fee of {raid.FEES[order]:,}. " + (
            f"Win with a {ships} alive for a {prize.name} of {prize.percent}%, about "
            f"{figure(resources * prize.percent // 100)}{prize.when}."
            if ships
            else "No ship can do it."
        )
    paragraphs = [
        [
            (f"{order.name.capitalize()}:", GOLD if order == chosen else GREY),
            *words(text, WHITE if order == chosen else GREY),
        ]
        for order, text in texts.items()
    ]
    return [*paragraphs, words("A fee is paid first, won or lost.", GREY)]


def remark(kinds: Records[Kind], asked: Order, given: Order, ships: Counts) -> Piece:
    """What a person should know before they give an order, with the `ships` that they will have."""
    if asked != given:
        return "The fee is too dear: a plain attack", BAD
    if asked not in _PRIZES:
        return "No ships, so no battle" * (asked == Order.ATTACK and not ships.any()), GREY
    fee = f"Fee {raid.FEES[asked]:,}"
    if not ships[_able(kinds, asked)].any():
        return f"{fee}, but no ship of yours can", BAD
    return fee, WHITE


def verdict(world: World, battle: Battle) -> Verdict:
    order = next((o for o in _PRIZES if raid.MISSIONS[o] == battle.mission), Order.ATTACK)
    survivors = battle.survivors[ATTACKER, MAIN]
    account = {"Plunder": int(battle.plunder)}
    if battle.result == Result.ATTACKER_WINS:
        title, colour = "Victory", GOOD
        cargo = survivors @ world.kinds["cargo"]
        full = "Your survivors' holds are full." if cargo else "You had no cargo space left."
        reasons = [full if cargo == battle.plunder else "You took half of the resources."]
    elif battle.result == Result.DRAW:
        title, colour, reasons = "A draw", GOLD, [f"The defenders held out for {ROUNDS} rounds."]
    else:
        title, colour, reasons = "Defeat", BAD, ["No attacking ship was left."]
    if order in _PRIZES:
        prize = _PRIZES[order]
        amount = int(battle.resources) * prize.percent // 100
        if battle.mission_done and battle.mission == Mission.INFECT:
            reasons.append(f"Infected, it will pay {figure(amount)} a turn.")
        elif battle.mission_done:
            reasons.append("The planet is destroyed.")
            account["Bounty"] = amount
        elif battle.result == Result.ATTACKER_WINS:
            reasons.append(f"No survivor of yours could {order.name.lower()} it.")
        account["Fee"] = -int(raid.FEES[order])
    lost = value_of(world, battle.forces[ATTACKER, MAIN]) - value_of(world, survivors)
    account["Your ships lost"] = -lost
    return Verdict(title, colour, reasons, [*account.items(), ("In all", sum(account.values()))])
