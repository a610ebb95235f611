import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import avatar
from avatar.cli.emotion import app
from avatar.memory import emotion
from avatar.memory.mood import Mood
from avatar.schemas.errors import AvatarError
from avatar.schemas.profile import EMOTIONS, Profile, Snapshot, Trait
from avatar.schemas.user import Who

axes = st.sampled_from(EMOTIONS)
states = st.fixed_dictionaries(dict.fromkeys(EMOTIONS, st.floats(0, 1)))
changes = st.dictionaries(axes, st.floats(-1, 1))
times = st.floats(0, 50)


def profile(sadness=None, **traits):
    snapshots = [] if sadness is None else [Snapshot.model_construct(emotions={"sadness": sadness})]
    big_five = {name: Trait(score=score, evidence=[]) for name, score in traits.items()}
    return Profile.model_construct(big_five=big_five, snapshots=snapshots)


@given(states, changes)
def test_levels_stay_in_range_whatever_the_order(state, deltas):
    after = emotion.changed(state, deltas)
    assert list(after) == list(EMOTIONS)
    assert all(0 <= level <= 1 for level in after.values())
    assert after == emotion.changed(state, dict(reversed(deltas.items())))


@given(states, axes, st.floats(0, 1))
def test_a_rise_lowers_only_the_opposite(state, axis, delta):
    opposite = emotion.OPPOSITE[axis]
    expected = {axis: min(1, state[axis] + delta), opposite: max(0, state[opposite] - delta / 2)}
    assert emotion.changed(state, {axis: delta}) == pytest.approx(state | expected)


@given(states, states, times, times)
def test_decay_never_overshoots_and_ignores_how_time_is_cut(state, rest, first, second):
    once = emotion.decayed(state, rest, first + second)
    assert emotion.decayed(emotion.decayed(state, rest, first), rest, second) == pytest.approx(once, abs=1e-9)
    for axis in EMOTIONS:
        low, high = sorted([state[axis], rest[axis]])
        assert low - 1e-9 <= once[axis] <= high + 1e-9


def test_slight_things_do_not_add_up_to_a_passion(store):
    mood = Mood(store, Who("", "bot"))
    for _ in range(20):
        levels = mood.react({"trust": 0.05, "anger": 0.3})
    assert (levels["trust"], levels["anger"]) == pytest.approx((0.425, 1))


def test_the_wheel():
    pairs = [("joy", "sadness"), ("trust", "disgust"), ("fear", "anger"), ("surprise", "anticipation")]
    assert all(emotion.OPPOSITE[one] == other and emotion.OPPOSITE[other] == one for one, other in pairs)
    fond = emotion.baseline() | {"joy": 0.8, "trust": 0.6}
    assert emotion.blends(fond) == {"love": 0.6}
    assert emotion.phrase(fond) == "delighted and trusting, with something of love"
    assert emotion.label(emotion.baseline() | {"disgust": 0.9, "anger": 0.9}) == "contempt"
    assert emotion.phrase(emotion.baseline()) == "calm"


def test_feelings_fade_by_the_clock(store, clock):
    Mood(store, Who("", "bot")).feel({"joy": 0.4})
    mood = Mood(store, Who("", "bot"))
    clock.advance(hours=-5)
    assert mood.levels()["joy"] == pytest.approx(0.55)
    clock.advance(hours=11)
    assert mood.levels()["joy"] == pytest.approx(0.35)
    clock.advance(days=30)
    assert mood.levels() == pytest.approx(mood.baseline)


def test_the_baseline_comes_from_traits_and_the_snapshot(store):
    who = Who("clocks", "wren")
    assert Mood(store, who, profile(neuroticism=1)).levels()["fear"] == pytest.approx(0.3)
    assert Mood(store, who, profile(sadness=0.95)).feel({"fear": 0.1})["sadness"] == pytest.approx(0.55)
    earlier = Mood(store, who, profile()).levels()
    assert (earlier["sadness"], earlier["fear"]) == pytest.approx((0.15, 0.25))


@pytest.mark.parametrize(
    "deltas", ["joy", "[1]", '{"jay": 0.1}', '{"joy": "a"}', '{"joy": NaN}', '{"joy": 2}', '{"joy": true}']
)
def test_bad_changes_are_refused(deltas):
    with pytest.raises(AvatarError, match="Give|Use"):
        emotion.parse_deltas(deltas)


def test_the_commands_serve_a_plain_name(home):
    def joy(*arguments):
        return json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)["joy"]

    assert joy("show", "../Bot") == 0.15
    assert not list(home.iterdir())
    assert joy("feel", "../Bot", '{"joy":0.3}') == 0.45
    assert joy("tick", "../bot", "--hours", "6") == pytest.approx(0.3, abs=0.01)
    assert joy("show", "../Bot", "--user", "other") == 0.15


def test_python_shares_feelings_with_the_commands(home, tmp_path):
    assert avatar.emotion("helper", user="ann").feel({"joy": 0.3})["joy"] == pytest.approx(0.45)
    shown = CliRunner().invoke(app, ["show", "helper", "--user", "ann"]).stdout
    assert json.loads(shown)["joy"] == pytest.approx(0.45, abs=0.01)
    assert avatar.emotion("helper", user="ann", home=tmp_path / "other").levels()["joy"] == 0.15
