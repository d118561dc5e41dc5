"""The kinds of values that configs and settings hold."""

from typing import Annotated, Literal

from pydantic import Field

from igroteka.support.documents import WHOLE
from igroteka_agents.limits import MOST_CONFIG_GAMES, MOST_LAYERS

Count = Annotated[int, Field(ge=1, le=2**40), WHOLE]
CountOrZero = Annotated[int, Field(ge=0, le=2**40), WHOLE]
GameCount = Annotated[int, Field(ge=1, le=MOST_CONFIG_GAMES), WHOLE]
Widths = Annotated[list[Count], Field(max_length=MOST_LAYERS)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]
Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Activation = Literal["tanh", "relu"]
Device = Literal["cpu", "cuda", "mps", "auto"]
