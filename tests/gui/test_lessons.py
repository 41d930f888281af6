import shutil
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from dagscope.data.bundled import kidney_stones
from dagscope.drawing.layout import placed
from dagscope.formats.dagitty import parse_drawing
from dagscope.formats.project import Project
from dagscope.formats.project_file import read_project
from dagscope.graph.edge import Edge
from dagscope.lessons.lesson_file import read_lesson
from dagscope_gui.commands.learn import LESSONS
from dagscope_gui.data.workspace import Workspace
from dagscope_gui.lessons.gallery import Gallery
from dagscope_resources import resource
from driver import answer, wait_until
from learning import Learner

TITLES = {name: title for lessons in LESSONS.values() for name, title in lessons.items()}


def test_the_menu_has_every_file():
    assert {path.stem for path in resource("lessons").iterdir()} == {"tour", *TITLES}


@pytest.mark.parametrize("name", ["tour", *TITLES])
def test_a_lesson_plays_to_its_end(user, name):
    learner = Learner.start(user(), name if name == "tour" else f"lesson:{name}")
    lesson = learner.player.lesson
    assert lesson.title == TITLES.get(name, "Two-minute tour")
    for number, step in enumerate(lesson.steps, 1):
        assert f"{number} of {len(lesson.steps)}" in learner.strip
        assert step.title in learner.strip and step.ask
        assert learner.shown.nodes
        if learner.solve():
            assert "✓" in learner.strip
        elif step.then:
            learner.push("Show answer")
        assert not learner.player.card.verticalScrollBar().maximum()
        learner.push("Finish" if number == len(lesson.steps) else "Next")
    assert learner.player is None and learner.window.side.isVisible()
    assert learner.window.desk.windows == [learner.window]
    assert not learner.window.files.modified


def test_nothing_of_lessons_loads_at_the_start():
    code = (
        "import sys, dagscope_gui.application, dagscope_gui.commands.command as c;"
        "c.all_commands(); sys.exit(any('lessons' in name for name in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_wrong_try_lights_the_open_path_and_gives_nothing_away(user):
    learner = Learner.start(user(), "lesson:confounding")
    assert not learner.window.side.isVisible() and not learner.stage.lit
    learner.push("Check")
    assert "✗" in learner.strip and "Exercise ← Age → Heart" in learner.strip
    assert Edge("Age", "-->", "Heart") in learner.stage.lit.edges
    learner.click("Heart")
    assert "one end of the question" in learner.card
    learner.choose_variables(["Age", "Fitness"])
    assert "✗" not in learner.strip
    assert "mediator" in learner.push("Check").strip
    learner.key("Ctrl+Z")
    assert "✓" in learner.push("Check").strip and learner.window.side.isVisible()


def test_a_wrong_prediction_and_going_back(user):
    learner = Learner.start(user(), "lesson:junctions")
    assert "The answer is “No, nothing more”" in learner.push("Yes, it does").strip
    learner.key("PgDown")
    assert "A fork" in learner.strip
    learner.key("PgUp")
    assert "The answer is" in learner.strip and "Fire" in learner.shown.nodes
    assert "Yes, it does" in learner.push("Reset").strip


def test_a_readout_follows_the_learner(user):
    learner = Learner.start(user(), "lesson:simpson")
    for _ in range(3):
        learner.push("Next")
    assert "your choice: −0.73" in learner.strip
    learner.choose_variables(["Z1"])
    assert "your choice: 0.50" in learner.strip
    learner.hover("Z5")
    learner.drag((330, 260), (480, 170))
    learner.key("Delete")
    assert "Z5" not in learner.graph.nodes and "your choice" in learner.strip


def test_a_lesson_leaves_the_users_window_alone(user):
    mine = user("dag { A -> B }")
    mine.double_click((300, 200))
    mine.type("Mine\n")
    learner = Learner.start(mine, "lesson:junctions")
    assert learner.window is not mine.window and "Mine" in mine.graph.nodes
    assert Learner.start(learner, "lesson:fci").window is learner.window
    learner.command("new")
    assert len(mine.window.desk.windows) == 3 and "FCI" in learner.strip


@pytest.mark.parametrize("how", ["Leave", "close", "reveal"])
def test_what_a_learner_adds_to_a_step_is_kept(user, how):
    learner = Learner.start(user(), "lesson:junctions")
    desk = learner.window.desk
    learner.double_click((180, 110))
    learner.type("Mine\n")
    if how == "reveal":
        assert "Mine" not in learner.push("Show answer").graph.nodes
    learner.push("Next")
    if how != "reveal":
        assert "Mine" in learner.push("Back").graph.nodes
        learner.push("Next")
    learner.window.files.autosave()
    home = learner.settle().window.files.recovery.folder.parent
    (copy,) = home.glob("*/work.dagscope")
    assert "Mine" in read_project(copy).drawing.graph.nodes
    learner.window.close() if how == "close" else learner.push("Leave")
    files = desk.windows[-1].files
    assert "Mine" in desk.windows[-1].editor.graph.nodes and files.modified
    assert files.recovery.folder == copy.parent


def test_a_step_that_was_saved_is_not_overwritten_by_the_next(user, tmp_path):
    learner = Learner.start(user(), "lesson:junctions")
    learner.window.files.save_to(tmp_path / "kept.dagscope")
    learner.settle().push("Next")
    assert learner.window.files.path is None
    assert "Fire" in read_project(tmp_path / "kept.dagscope").drawing.graph.nodes


def test_a_faulty_file_says_where(user, tmp_path):
    path, mine = tmp_path / "a.lesson", user()
    path.write_text('title = "T"\n[[step]]\ngrahp = "A"')
    mine.window.open(path)
    box = mine.settle().window.findChild(QMessageBox)
    assert "Step 1" in box.text() and "`graph`" in box.text()
    box.accept()
    path.write_text('title = "T"\n[[step]]\ntext = "{rows()}"')
    mine.window.open(path)
    learner = Learner.of(mine.settle().window)
    assert "Step 1: There are no data" in learner.strip


def test_the_gallery_shows_thumbnails_and_opens_a_lesson(user):
    mine = user().command("gallery")
    gallery = mine.window.findChild(Gallery)
    assert all(tile.thumbnail.picture.nodes for tile in gallery.tiles.values())
    QTest.mouseClick(gallery.tiles["bell"], Qt.MouseButton.LeftButton)
    assert "Two laboratories" in Learner.of(mine.settle().window).strip


@pytest.mark.parametrize("subject", ["separation", "adjustment", "projection"])
def test_practice_keeps_score_through_the_levels(user, subject):
    learner = Learner.start(user(), f"practice:{subject}:1")
    learner.player.seed = 0
    learner.push("Show answer")
    for number, button in enumerate(["Next", "Harder", "Harder"], 1):
        assert learner.push(button).solve()
        assert f"level {number} · {number} of {number + 1} right" in learner.strip


def test_a_teacher_saves_states_and_plays_them(user, tmp_path):
    teacher = Learner(user("dag { X [exposure] Y [outcome] X <- C -> Y X -> Y }").window)
    teacher.command("record").push("Add this state as a step")
    teacher.type("<Start>\tAdjust for {adjustment(X, Y)} & <b>stop.\tWhy?")
    teacher.click("C")
    teacher.key("U")
    teacher.view("ADMG").push("Add this state as a step")

    def decline():
        box = QApplication.activeModalWidget()
        box.button(QMessageBox.StandardButton.No).click()

    QTimer.singleShot(0, decline)
    assert teacher.push("Close").player
    teacher.player.save_to(tmp_path / "Mine.lesson")
    teacher.settle().press("Play it")
    learner = Learner.of(teacher.window.desk.windows[-1])
    assert "<Start>\nAdjust for C & <b>stop." in learner.strip
    assert "&lt;b&gt;stop" in learner.player.card.text.property("text")
    assert not learner.window.side.isVisible()
    assert "adjust for C" in learner.push("Show answer").words()
    assert Edge("X", "<->", "Y") in learner.push("Next").shown.edges


def test_words_typed_before_the_first_step_go_to_it_and_not_to_the_graph(user):
    teacher = Learner(user("dag { X -> Y }").window)
    teacher.click("X")
    before = teacher.window.editor.project
    recorder = teacher.command("record").player
    QTest.mouseClick(recorder.steps.title, Qt.MouseButton.LeftButton)
    teacher.type("one cause\tsee")
    assert teacher.window.editor.project is before
    teacher.push("Add this state as a step").push("Add this state as a step")
    words = [(each.words.title, each.words.text) for each in recorder.steps.snapshots]
    assert words == [("one cause", "see"), ("", "")]
    assert "words of step 2" in recorder.bar.words.text()
    recorder.leave()


def test_a_lesson_in_the_making_outlives_a_crash(user, desk):
    teacher = Learner(user(Project(placed(parse_drawing("X -> Y")), kidney_stones())).window)
    teacher.command("record").push("Add this state as a step")
    teacher.type("Stones\tThere are {rows(")
    teacher.view("ADMG").push("Add this state as a step")
    teacher.type("Next")
    teacher.player.steps.list.setCurrentRow(2)
    teacher.type("Last")  # Of a step that is not added yet.
    home = teacher.window.files.recovery.folder.parent
    wait_until(lambda: any("Last" in each.read_text() for each in home.glob("*/draft.lesson")))
    (folder,) = (each.parent for each in home.glob("*/draft.lesson"))
    shutil.copytree(folder, home / "left by a crash")
    desk.start([])
    again = Learner.of(desk.windows[-1])
    assert desk.windows == [teacher.window, again.window] and "unsaved lesson" in again.card
    steps = again.player.steps.snapshots
    assert [(each.words.title, each.words.text) for each in steps] == [
        ("Stones", "There are {rows("),
        ("Next", ""),
        ("Last", ""),
    ]
    assert again.shown.kind == "admg" and again.editor.project.data.rows == 700
    for maker in (teacher, again):
        answer(QMessageBox.StandardButton.Yes)
        maker.push("Close")
    assert not list(home.glob("*/draft.lesson"))


def test_closing_while_presenting_asks_about_the_lesson_behind(user):
    teacher = Learner(user("dag { X -> Y }").window)
    maker = teacher.command("record").push("Add this state as a step").player
    teacher.present()
    answer(QMessageBox.StandardButton.No)
    assert not teacher.window.close()
    teacher.activate().key("Esc")
    assert teacher.settle().player is maker
    maker.leave()


def test_a_saved_lesson_can_be_changed(user, tmp_path):
    path, mine = tmp_path / "Mine.lesson", user()
    shutil.copy(resource("lessons/confounding.lesson"), path)
    before = read_lesson(path)
    mine.window.open(path)
    teacher = Learner.of(mine.settle().window).push("Next").push("Edit")
    steps = teacher.player.steps
    assert steps.title.text() == before.steps[1].title
    teacher.push("Up")
    steps.title.setFocus()
    teacher.type("Now ")
    teacher.push("Remove").press("Put it back")
    teacher.push("Down").player.save_to(path)
    teacher.settle().push("Up")
    teacher.push("Save lesson").press("Play it")
    learner = Learner.of(teacher.window.desk.windows[-1])
    assert f"Now {before.steps[1].title}" in learner.strip and before.title in learner.strip
    assert learner.solve() and "✓" in learner.strip
    assert learner.push("Edit").player.file == path  # The maker that has it comes to the front.
    assert teacher.window.close()


def test_the_file_menu_finds_a_lesson_of_ones_own(user, tmp_path, monkeypatch):
    path, filters = tmp_path / "Mine.lesson", []
    teacher = Learner(user("dag { X -> Y }").window)
    preferences = teacher.window.desk.preferences
    teacher.command("record").push("Add this state as a step").player.save_to(path)
    teacher.settle().command("tour").settle()
    assert preferences.recent == [str(path.resolve())]

    def choose(parent, title, folder, kinds):
        filters.append(kinds.split(";;")[0])
        return [str(path)], ""

    preferences.recent = []
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", choose)
    teacher.command("open").settle()
    assert "*.lesson" in filters[0]
    assert preferences.recent == [str(path.resolve())]


def test_variables_can_be_chosen_without_a_mouse(user):
    learner = Learner.start(user(), "lesson:instruments")
    learner.button("Choose from a list").setFocus()
    learner.key("Space")
    for key in ("V", "O", "Return"):
        learner.key(key)
    assert learner.settle().player.attempt.state.clicked == ("Voucher",)
    learner.button("Check").setFocus()
    learner.key("Space")
    assert "✓" in learner.strip and learner.window.focusWidget() is learner.player.next


def test_words_can_be_written_before_each_step_is_added(user):
    teacher = Learner(user("dag { X -> Y }").window)
    maker = teacher.command("record").player
    QTest.mouseClick(maker.steps.title, Qt.MouseButton.LeftButton)
    for words in ("One\tfirst", "Two\tsecond"):
        teacher.type(words)
        teacher.push("Add this state as a step")
    words = [(each.words.title, each.words.text) for each in maker.steps.snapshots]
    assert words == [("One", "first"), ("Two", "second")]
    maker.leave()


def test_a_plot_and_held_back_bars_are_recorded_and_a_player_follows_the_file(user, tmp_path):
    teacher, path = Learner(user("dag { T -> F <- L }").window), tmp_path / "a.lesson"
    teacher.tab("Model")
    teacher.press("Simulate data").window.findChild(Workspace).show_plot()
    maker = teacher.command("record").player
    teacher.click("F")
    teacher.key("2")
    teacher.window.findChild(Workspace).choose(("T", "L", "F"))
    assert not maker.steps.hold_back.isVisible()
    teacher.push("Add this state as a step").type("One\t\tWhat now?\t\t ")
    maker.save_to(path)
    teacher.settle().press("Play it")
    learner = Learner.of(teacher.window.desk.windows[-1])
    data = learner.window.findChild(Workspace)
    assert data.plot.isVisible() and data.chosen == ("T", "L", "F")
    assert data.plot.plot.visibleRegion().boundingRect() == data.plot.plot.rect()
    assert not learner.editor.project.scenario.observed
    assert learner.push("Show answer").editor.project.scenario.observed == {"F": "yes"}
    maker.steps.title.setText("Changed")
    maker.save_to(path)
    wait_until(lambda: "Changed" in learner.strip, 20)


def test_a_graph_drawn_by_hand_stays_in_sight_above_a_strip_or_drawer(user):
    teacher = Learner(user("dag { X -> Y }").window)
    canvas = teacher.canvas
    top = canvas.picture.bounds.top + (canvas.height() / 2 - 10) / canvas.camera.zoom
    canvas.camera.look(complex(canvas.camera.centre.real, top), canvas.camera.zoom)
    maker = teacher.command("record").player
    assert canvas.visible_area.top < canvas.picture.bounds.top
    canvas.camera.pan(5000)
    centre = canvas.camera.centre
    teacher.window.show_panel("Data")
    assert teacher.settle().canvas.camera.centre == centre  # It was not in sight before either.
    maker.leave()


def test_enter_opens_the_first_lesson_of_the_gallery(user):
    mine = user().command("gallery")
    QTest.keyClick(mine.window.findChild(Gallery).focusWidget(), Qt.Key.Key_Return)
    assert "Chain, fork and collider" in Learner.of(mine.settle().window).strip
