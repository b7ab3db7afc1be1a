from raters.models.assignment import Answer, Assignment, Rater
from raters.models.study import Item, Study

__all__ = ["Answer", "Assignment", "Item", "Rater", "Study"]
