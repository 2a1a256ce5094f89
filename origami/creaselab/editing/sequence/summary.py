"""What the steps' pane says."""

from __future__ import annotations

from creaselab.editing.sequence.recorder import Recorder
from creaselab.editing.wording import sentence


def summarise_steps(recorder: Recorder) -> tuple[str, str, str]:
    """A tone, a headline and the details."""
    steps, chosen, fault = recorder.editor.design.steps, recorder.chosen, recorder.fault
    run, trial = recorder.player.run, recorder.trial
    if recorder.refusal:
        return "failed", "That can't be folded, so nothing has changed", recorder.refusal
    if trial and trial.refusal:
        return "doubtful", "That can't be folded", sentence(trial.refusal)
    if run and run.problem:
        return "failed", "The steps can't be played", sentence(run.problem)
    if fault and (chosen >= fault.number or not recorder.player.is_shown):
        return "failed", f"Step {fault.number} can't be folded", sentence(fault.cause)
    if not steps:
        return (
            "working",
            "No steps yet",
            "Fold the sheet above, or select creases on the pattern. Each fold becomes a step.",
        )
    if not chosen:
        return "good", "The flat sheet", "A new fold goes before step 1."
    later = "" if chosen == len(steps) or recorder.player.is_shown else " (a new fold goes after it)"
    return "good", f"Step {chosen} of {len(steps)}{later}", steps[chosen - 1].caption


def prompt_of(recorder: Recorder) -> str:
    """What the pointer can do on the model."""
    if recorder.player.is_shown:
        return "Drag to turn the model. Click a step to fold on from there."
    if hand := recorder.hand:
        return hand.prompt
    picture, fault = recorder.picture, recorder.survey.fault
    if fault and fault.number <= recorder.chosen:
        return f"The model before step {fault.number}. Move that step, or delete it."
    return "Click to see it face on, and fold it further." if picture and not picture.is_face_on else ""


def progress_words(recorder: Recorder) -> str:
    player = recorder.player
    if not player.is_working:
        return ""
    count = len(recorder.editor.design.steps)
    return f"Working out step {min(int(player.reach) + 1, count)} of {count}..."
