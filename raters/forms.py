from typing import Any

from django import forms

from raters.questions import Question


class AnswerForm(forms.Form):
    def __init__(self, questions: list[Question], data: Any = None) -> None:
        super().__init__(data)
        for question in questions:
            choices = [(option, option.capitalize()) for option in question.options]
            self.fields[question.key] = forms.ChoiceField(label=question.text, choices=choices)


class TimingForm(forms.Form):
    """The browser's own timing, apart from the answer: a bad one must not lose a vote."""

    seconds = forms.FloatField(min_value=0)
