"""What a labeller is asked."""

from typing import NamedTuple

from adrd_assets.schemas.symptoms import STATES


class Task(NamedTuple):
    queue: str
    """The table of passages that it offers; see `schemas.labelling.LabelQueue`."""
    fields: dict[str, str]
    """Each thing that is asked, and what it covers."""
    answers: tuple[str, ...]
    """What each field may be, starting with the blank answer."""
    rules: tuple[str, ...]

    def accepts(self, answer: object) -> bool:
        return (
            isinstance(answer, dict)
            and answer.keys() == self.fields.keys()
            and all(each in self.answers for each in answer.values())
        )


TASKS = {
    "sentences": Task(
        "sentence_queue",
        {
            "memory": "recall, learning, forgetfulness, orientation to time and place",
            "executive": "attention, calculation, judgment, insight, abstraction, speed, finances",
            "motor": "strength, gait, falls, tremor, tone, coordination, dysarthria, swallowing; not reflexes",
            "language": "aphasia, word finding, naming, fluency, comprehension, reading",
            "visuospatial": "construction, clock, perception, neglect, getting lost; not acuity or fields",
            "neuropsychiatric": "mood, affect, anxiety, psychosis, behaviour, personality, suicidality",
            "sleep": "insomnia, apnoea, snoring, parasomnia, restless legs, daytime sleepiness",
        },
        (STATES[0], STATES[2], STATES[1]),
        (
            "Impaired: the patient has it now or in the present illness, even if it has improved. It wins over intact.",
            "Intact: it is denied, or normal, fair or average.",
            "None: relatives, warnings, plans, test names, drug lists, past episodes, disease names, total scores.",
        ),
    ),
    "sections": Task(
        "section_queue",
        {"decline": "evidence of progressive cognitive decline in this patient"},
        ("no", "yes"),
        (
            "Yes: a cognitive concern, symptom, diagnosis, clearly abnormal test or dementia drug.",
            "No: normal findings, relatives, delirium, drug effects, acute injury, recovery, lifelong or vague things.",
        ),
    ),
}
