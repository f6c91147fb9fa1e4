from neurosim.ui.widgets.fields import Choice


def test_a_list_follows_a_new_order_of_the_same_options(qtbot):
    picked = []
    choice = Choice(picked.append)
    qtbot.addWidget(choice)
    choice.present({1: "one", 2: "two"}, 1)
    choice.present({2: "two", 1: "one"}, 1)
    assert (choice.itemText(0), choice.currentText(), picked) == ("two", "one", [])
