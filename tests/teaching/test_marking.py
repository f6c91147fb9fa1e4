from neurosim.project.document import ChoiceTask, Lesson, Page, TableTask, WrittenTask
from neurosim.teaching.marking import class_table


def test_the_most_points_leave_out_what_only_the_teacher_can_mark():
    tasks = (
        TableTask(points=4),
        ChoiceTask(options=("a", "b"), right=0, points=2),
        ChoiceTask(options=("a", "b"), points=10),
        WrittenTask(points=20),
    )
    header, _ = class_table(Lesson(pages=(Page(tasks=tasks),)), [])
    assert header[1] == "Points (6)"
