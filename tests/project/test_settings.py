"""Each setting is described once, and its flag, its control and its trials agree."""

import pytest

from neurosim.lab.experiments.trials import candidates, read_trials
from neurosim.language import InputError
from neurosim.project.examples.catalogue import built_in
from neurosim.project.settings import augmentation, conventions, data, network, training
from neurosim.project.settings.catalogue import (
    CONTROLS,
    FLAG_SETTINGS,
    SETTINGS,
    TRIAL_SETTINGS,
    apply_flag,
    control_keys,
)


def test_no_two_settings_share_a_key_or_a_flag():
    subjects = (augmentation, conventions, data, network, training)
    settings = [setting for subject in subjects for setting in subject.SETTINGS]
    assert len(SETTINGS) == len(settings)
    assert len(FLAG_SETTINGS) == sum(bool(setting.help) for setting in settings)


@pytest.mark.parametrize("key", SETTINGS)
def test_a_setting_has_all_that_its_uses_need(key):
    setting = SETTINGS[key]
    assert setting.field or (setting.getter and setting.setter)
    if setting.tip or setting.trial_values:
        assert setting.title
    if setting.trial_values:
        assert setting.help
    if setting in (*training.SETTINGS, *network.SETTINGS, *conventions.SETTINGS):
        assert bool(setting.group) == bool(setting.tip)


def test_a_flag_a_control_and_a_trial_make_the_same_project():
    project = built_in("moons")
    by_flag = apply_flag(project, "warm-up", "2,5")
    (by_trial,) = candidates(project, read_trials(["warm-up=2.5"]), most=1)
    assert by_flag.training.warm_up == 2.5
    assert CONTROLS["warm_up"].set_from_control(project, 2.5) == by_flag == by_trial.project


def test_the_range_is_that_of_the_field_in_the_project_file():
    with pytest.raises(InputError, match="It must be < 1"):
        apply_flag(built_in("moons"), "momentum", "1")


def test_a_flag_switches_an_optional_number_off_with_zero():
    clipped = apply_flag(built_in("moons"), "clip", "2")
    unclipped = apply_flag(clipped, "clip", "0")
    assert (clipped.training.clip, unclipped.training.clip) == (2, None)
    assert TRIAL_SETTINGS["clip"].get_as_flag(unclipped) == 0


def test_a_group_lists_its_controls_in_order():
    assert control_keys("schedule") == ["warm_up", "cool_down", "clip"]
