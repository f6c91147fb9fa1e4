"""The settings that only one kind of data has."""

from neurosim.project.settings.kinds import sentences, series, text

SETTINGS = (*sentences.SETTINGS, *series.SETTINGS, *text.SETTINGS)
