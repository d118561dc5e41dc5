"""A card or a stage as it is written, by its name or its path."""

from igroteka.bullet_hell.patterns import library, schema


def read_card(name):
    return library._parse(schema.Card, *library._texts((name,), library._CARD_FILES)[0])


def read_stage(name):
    return library._parse(schema.StageFile, *library._texts((name,), library._STAGE_FILES)[0])
