"""Each action once. Menus, the toolbar and the keys all come from this table. The keys are CVAT's."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from wakeline.views.files import hand_over, saving
from wakeline.views.files.exporting import ExportDialog
from wakeline.views.measure.scale_dialog import ScaleDialog
from wakeline.views.parts import dialogs, theme
from wakeline.views.picture.scenery import Layer
from wakeline.views.picture.tools import Tool

if TYPE_CHECKING:
    from wakeline.views.workbench import Workbench

_Run = Callable[["Workbench"], object]
_FRACTION = 0.25
"""Of a pixel, for the finer nudges."""


@dataclass(frozen=True)
class Spec:
    name: str
    text: str
    keys: str = ""
    """Alternatives, apart by "; "."""
    icon: str = ""
    run: _Run | None = None
    """What it does to the open clip. Without this or `switch`, the window handles it by name."""
    switch: Callable[[Workbench, bool], object] | None = None
    on: bool = False
    """A switch's first position. After that it is remembered."""
    when: Callable[[Workbench], bool] | None = lambda _: True
    """When it is enabled, given an open clip. None for always, even without one."""
    lit: Callable[[Workbench], bool] | None = None
    """For an action that shows a state, though it is no switch."""
    ticked: Callable[[], bool] | None = None
    """The same, for one that needs no clip."""


@dataclass(frozen=True)
class Menu:
    title: str
    items: list[Spec | Menu | None]

    @property
    def specs(self) -> list[Spec]:
        return [
            spec for item in self.items if item for spec in (item.specs if isinstance(item, Menu) else [item])
        ]


def _has_tracks(bench: Workbench) -> bool:
    return bool(bench.document.tracks)


def _has_area(bench: Workbench) -> bool:
    return bench.document.area is not None


def _is_tracking(bench: Workbench) -> bool:
    return bench.tracking.is_active


def _of_selection(name: str, text: str, keys: str, run: _Run, icon: str = "") -> Spec:
    return Spec(name, text, keys, icon, run, when=lambda bench: bench.roster.current is not None)


def _of_tracks(name: str, text: str, keys: str, run: _Run, icon: str = "") -> Spec:
    return Spec(name, text, keys, icon, run, when=_has_tracks)


def _layer(name: str, text: str, keys: str, icon: str, layer: Layer, *, on: bool = False) -> Spec:
    return Spec(name, text, keys, icon, switch=lambda b, shown: b.canvas.show_layer(layer, shown), on=on)


def _nudge(text: str, keys: str, **by: float) -> Spec:
    return _of_selection(text.lower().replace(" ", "_"), text, keys, lambda b: b.annotator.nudge(**by))


def _nudges(step: float, held: str, finely: str) -> list[Spec | Menu | None]:
    return [
        _nudge(f"Move Left{finely}", f"{held}Shift+Left", dx=-step),
        _nudge(f"Move Right{finely}", f"{held}Shift+Right", dx=step),
        _nudge(f"Move Up{finely}", f"{held}Shift+Up", dy=-step),
        _nudge(f"Move Down{finely}", f"{held}Shift+Down", dy=step),
        _nudge(f"Narrower{finely}", f"{held and 'Shift+'}Ctrl+Left", dw=-step),
        _nudge(f"Wider{finely}", f"{held and 'Shift+'}Ctrl+Right", dw=step),
        _nudge(f"Shorter{finely}", f"{held and 'Shift+'}Ctrl+Up", dh=-step),
        _nudge(f"Taller{finely}", f"{held and 'Shift+'}Ctrl+Down", dh=step),
    ]


def _theme(name: str, text: str) -> Spec:
    return Spec(f"theme_{name}", text, when=None, ticked=lambda: theme.chosen() == name)


def _steer(way: str, across: int, down: int) -> Spec:
    return Spec(
        f"steer_{way.lower()}", f"Look {way}", f"Alt+{way}", run=lambda b: b.canvas.steer(across, down)
    )


def _tab(number: int, text: str) -> Spec:
    return Spec(f"tab_{number}", text, f"Ctrl+{number}", run=lambda b: b.tabs.setCurrentIndex(number - 1))


# fmt: off
_FILE = Menu("&File", [
    Spec("open", "Open Video or Project…", "Ctrl+O", "file-video-outline", when=None),
    Spec("open_folder", "Open Folder of Frames…", "Ctrl+Shift+O", "folder-open-outline", when=None),
    Spec("demo", "Open the Demo", when=None),
    Spec("queue", "Track a Folder of Clips…", "Ctrl+Shift+B", "folder-multiple-outline", when=None),
    Spec("relink", "Relink the Clip…", run=saving.relink),
    None,
    Spec("save", "Save Project", "Ctrl+S", "content-save-outline", saving.save),
    Spec("save_as", "Save Project As…", "Ctrl+Shift+S", run=saving.save_as),
    None,
    Spec("import", "Import Annotations…", "Ctrl+I", "tray-arrow-down",
         lambda b: b.import_from(dialogs.choose_annotations(b, saving.suggestion(b, "").parent))),
    Spec("import_folder", "Import a Folder of Annotations…", "Ctrl+Shift+I",
         run=lambda b: b.import_from(dialogs.choose_folder(b, saving.suggestion(b, "").parent, "Import"))),
    _of_tracks("export_csv", "Export CSV…", "Ctrl+E", saving.export_csv),
    _of_tracks("export", "Export…", "Ctrl+Shift+E", lambda b: ExportDialog(b).show(), "tray-arrow-up"),
    None,
    Spec("save_area", "Save the Area as a Clip…", run=saving.save_area, when=_has_area),
    Spec("clear_cache", "Clear the Cache of Areas", when=None),
    None,
    Spec("close_clip", "Close", "Ctrl+W"),
    Spec("quit", "Quit", "Ctrl+Q", when=None),
])
_EDIT = Menu("&Edit", [
    Spec("undo", "Undo", "Ctrl+Z", "undo", lambda b: b.undo(), when=lambda b: b.document.history.canUndo()),
    Spec("redo", "Redo", "Ctrl+Shift+Z; Ctrl+Y", "redo", lambda b: b.document.history.redo(),
         when=lambda b: b.document.history.canRedo()),
    None,
    _of_tracks("next_track", "Next Track", "Tab; Down", lambda b: b.viewer.visit_neighbour(1)),
    _of_tracks("previous_track", "Previous Track", "Shift+Tab; Up", lambda b: b.viewer.visit_neighbour(-1)),
    _of_tracks("add_next", "Add the Next Track to the Selection", "Ctrl+Tab", lambda b: b.roster.extend()),
    _of_tracks("select_all", "Select All Listed", "Ctrl+A", lambda b: b.roster.select_all()),
    _of_tracks("filter", "Filter Tracks", "Ctrl+F", lambda b: b.track_list.search.setFocus()),
    Spec("kind", "List Only…", "Ctrl+L", run=lambda b: b.track_list.kind.showPopup()),
    Spec("new_class", "Class of New Tracks", "Shift+F2", run=lambda b: b.track_list.new_label.setFocus()),
    None,
    _of_selection("details", "Class, Colour and Attributes…", "F2", lambda b: b.edit_details()),
    _of_selection("lock", "Lock or Unlock", "L", lambda b: b.annotator.toggle("locked")),
    _of_selection("hide", "Hide or Show", "H", lambda b: b.annotator.toggle("shown")),
    _of_tracks("lock_all", "Lock or Unlock All", "T, L", lambda b: b.annotator.toggle_all("locked")),
    _of_tracks("hide_all", "Hide or Show All", "T, H", lambda b: b.annotator.toggle_all("shown")),
    None,
    _of_selection("split", "Split Here", "Alt+M", lambda b: b.annotator.split()),
    _of_selection("merge", "Merge Selected", "M", lambda b: b.annotator.merge()),
    _of_selection("swap", "Swap Identities from Here On", "S", lambda b: b.annotator.swap()),
    _of_selection("trim_before", "Trim All Before Here", "Alt+[", lambda b: b.annotator.trim_before()),
    _of_selection("trim_after", "Trim All After Here", "Alt+]", lambda b: b.annotator.trim_after()),
    _of_selection("delete", "Delete or Reject Track", "Del; Backspace",
                  lambda b: b.annotator.delete_tracks()),
    None,
    Spec("cancel", "Cancel or Dismiss", "Esc", when=None),
])
_BOX = Menu("&Box", [
    Spec("click_tool", "Box with a Click", "N", "cursor-default-click-outline",
         lambda b: b.canvas.use(Tool.SELECT if b.canvas.tool is Tool.CLICK else Tool.CLICK),
         lit=lambda b: b.canvas.tool is Tool.CLICK),
    Spec("press_cross", "Click at the Middle of the View", "Ctrl+N; Ins",
         run=lambda b: b.canvas.press_cross()),
    _of_selection("redraw", "Redraw", "Shift+N", lambda b: b.canvas.use(Tool.REDRAW)),
    _of_selection("keyframe", "Make or Unmake a Keyframe", "K", lambda b: b.annotator.toggle_keyframe()),
    _of_selection("copy", "Copy", "Ctrl+C", lambda b: b.annotator.copy()),
    Spec("paste", "Paste", "Ctrl+V", run=lambda b: b.annotator.paste(),
         when=lambda b: bool(b.annotator.copied)),
    Menu("Nudge", [*_nudges(1, "", ""), None, *_nudges(_FRACTION, "Alt+", " a Fraction")]),
    Menu("Rotate", [
        _of_selection("to_course", "Rotate to the Direction of Travel", "A",
                      lambda b: b.annotator.rotate_to_course()),
        _nudge("Turn Anticlockwise", ",", turn=-1),
        _nudge("Turn Clockwise", ".", turn=1),
        _of_selection("upright", "Make Upright", "Shift+A", lambda b: b.annotator.make_upright()),
    ]),
    None,
    Spec("mark_start", "Mark from Here", "[", run=lambda b: b.viewer.mark_from_here()),
    Spec("mark_end", "Mark up to Here", "]", run=lambda b: b.viewer.mark_up_to_here()),
    _of_selection("interpolate", "Interpolate", "I", lambda b: b.annotator.interpolate()),
    _of_selection("propagate", "Hold Still from Here", "Ctrl+B", lambda b: b.annotator.propagate()),
    _of_selection("outside", "Target Is Outside", "O", lambda b: b.annotator.toggle_outside()),
    _of_selection("occluded", "Target Is Hidden", "Q; /", lambda b: b.annotator.toggle_hidden()),
    _of_selection("delete_boxes", "Delete Boxes", "Shift+Del", lambda b: b.annotator.delete_boxes()),
])
_TRACK = Menu("&Track", [
    Spec("track", "Track", "Ctrl+T", "crosshairs-gps", lambda b: b.tracking.start()),
    Spec("track_back", "Track Backward", "Ctrl+Shift+T", "arrow-collapse-left",
         lambda b: b.tracking.start(backward=True)),
    _of_selection("track_selected", "Track Only the Selection", "Y", lambda b: b.tracking.start(alone=True)),
    _of_selection("track_selected_back", "Track Only the Selection Backward", "Shift+Y",
                  lambda b: b.tracking.start(backward=True, alone=True)),
    _of_tracks("track_all", "Track All to the End", "Ctrl+Return", lambda b: b.tracking.extend_all()),
    _of_tracks("track_all_back", "Track All to the Start", "Ctrl+Shift+Return",
               lambda b: b.tracking.extend_all(backward=True)),
    Spec("pause", "Pause Tracking", "P", "pause", lambda b: b.toggle_pause(), when=_is_tracking),
    Spec("stop", "Stop", "Ctrl+.", "stop", lambda b: b.stop(),
         when=lambda b: b.is_busy or bool(b.areas.task)),
    None,
    Spec("detect", "Find Everything That Moves", "Ctrl+D", "motion-outline", lambda b: b.find_movers()),
    Spec("detect_in_view", "Find What Moves in View", "Ctrl+Shift+D",
         run=lambda b: b.find_movers(b.canvas.viewport.area())),
    None,
    Spec("repair", "Track Again after a Correction", switch=lambda b, on: setattr(b.repairs, "enabled", on),
         on=True),
    Spec("real_time", "Track in Real Time", "", "timer-outline",
         switch=lambda b, on: setattr(b.tracking, "real_time", on)),
    None,
    Spec("tracker", "Choose the Tracker…", "Ctrl+J"),
    Spec("device", "Choose the Device…", when=None),
    Spec("weights", "Load Weights…", "Ctrl+Shift+W", when=None),
    Spec("compare", "Compare Trackers…", "Ctrl+K", run=lambda b: b.compare_panel.present()),
    _of_tracks("fine_tune", "Fine-tune on My Annotations…", "Ctrl+Shift+F",
               lambda b: b.fine_tune_panel.present()),
])
_REVIEW = Menu("&Review", [
    _of_tracks("next_doubt", "Next Doubtful Stretch", "Right", lambda b: b.reviewer.step(1), "flag-outline"),
    _of_tracks("previous_doubt", "Previous Doubtful Stretch", "Left", lambda b: b.reviewer.step(-1)),
    _of_tracks("accept", "Accept and Go On", "Return; Enter", lambda b: b.reviewer.accept(), "check"),
    _of_selection("reviewed", "Mark Track Reviewed and Go On", "Shift+Return",
                  lambda b: b.reviewer.finish_track()),
    Spec("unsearched", "Next Unsearched Area", "G", run=lambda b: b.overview.go_to_unsearched()),
])
_GO = Menu("&Go", [
    Spec("play", "Play", "Space", "play", lambda b: b.toggle_playing()),
    Spec("next", "Next Frame", "F", "chevron-right", lambda b: b.viewer.step(1)),
    Spec("previous", "Previous Frame", "D", "chevron-left", lambda b: b.viewer.step(-1)),
    Spec("forward", "Ten Frames On", "V", run=lambda b: b.viewer.step(10)),
    Spec("back", "Ten Frames Back", "C", run=lambda b: b.viewer.step(-10)),
    Spec("first", "First Frame", "Home", "page-first", lambda b: b.viewer.seek(0)),
    Spec("last", "Last Frame", "End", "page-last", lambda b: b.viewer.seek(len(b.document.clip) - 1)),
    Spec("go_to", "Go to Frame", "`", run=lambda b: b.transport.type_frame()),
    _of_selection("next_keyframe", "Next Keyframe", "R", lambda b: b.viewer.step_to_keyframe(1)),
    _of_selection("previous_keyframe", "Previous Keyframe", "E", lambda b: b.viewer.step_to_keyframe(-1)),
])
_VIEW = Menu("&View", [
    Spec("zoom_in", "Zoom In", "+; =", run=lambda b: b.canvas.camera.zoom(2)),
    Spec("zoom_out", "Zoom Out", "-", run=lambda b: b.canvas.camera.zoom(0.5)),
    Spec("actual_size", "Actual Size", "1", run=lambda b: b.canvas.camera.zoom(1 / b.canvas.viewport.zoom)),
    Spec("fit", "Fit the Frame", "0", "fit-to-screen-outline", lambda b: b.canvas.camera.fit()),
    _of_selection("zoom_to", "Zoom to the Target", "Z", lambda b: b.canvas.camera.zoom_to_selection(),
                  "magnify-scan"),
    Menu("Look Around", [
        _steer("Left", -1, 0), _steer("Right", 1, 0), _steer("Up", 0, -1), _steer("Down", 0, 1),
    ]),
    None,
    _layer("trails", "Trails", "2", "vector-polyline", Layer.TRAILS, on=True),
    _layer("search", "Prediction and Search Rings", "3", "radar", Layer.SEARCH, on=True),
    _layer("map", "Response Map", "4", "blur-radial", Layer.MAP),
    _layer("magnifier", "Magnifier", "5", "magnify", Layer.MAGNIFIER, on=True),
    Spec("follow", "Follow the Target", "6", "target",
         switch=lambda b, on: b.canvas.camera.set_following(on)),
    Spec("steady", "Stabilise the Ground", "7", "video-stabilization",
         switch=lambda b, on: b.viewer.look_through(steady=on)),
    Spec("motion", "Show Motion", "8", "motion-sensor", switch=lambda b, on: b.canvas.show_motion(on)),
    _layer("captions", "Captions", "9", "", Layer.CAPTIONS, on=True),
    None,
    Spec("display", "Brightness and Contrast…", "B", run=lambda b: b.display_panel.show()),
    Spec("area", "Mark an Area of Interest", "X", run=lambda b: b.canvas.use(Tool.AREA)),
    Spec("no_area", "Work in the Whole Frame", "Shift+X", run=lambda b: b.mark_area(None), when=_has_area),
    None,
    Menu("Side Panel", [_tab(1, "Inspector"), _tab(2, "Review"), _tab(3, "Measure")]),
    Menu("Theme", [_theme("system", "As the System"), _theme("light", "Light"), _theme("dark", "Dark")]),
    Spec("full_screen", "Full Screen", "F11", when=None),
])
_ANALYSE = Menu("&Analyse", [
    Spec("scale", "Scale and Time…", "Ctrl+G", run=lambda b: ScaleDialog(b.canvas, b.document).ask()),
    Spec("control_point", "Add a Control Point", "Shift+G", run=lambda b: b.canvas.use(Tool.CONTROL_POINT)),
    None,
    Spec("measure", "Measure the Selection", "W", run=lambda b: b.tabs.setCurrentWidget(b.measure)),
    Spec("units", "Next Unit of Speed", "Shift+U", run=lambda b: b.surveying.next_unit()),
    _of_tracks("table", "Table of All Tracks…", "Shift+W", lambda b: b.survey_table.show()),
    Spec("ruler", "Ruler", "U", run=lambda b: b.canvas.use(Tool.RULER)),
    Spec("line", "Draw a Counting Line", "J", run=lambda b: b.canvas.use(Tool.LINE)),
    Spec("zone", "Draw a Zone", "Shift+J", run=lambda b: b.canvas.use(Tool.ZONE)),
    None,
    _of_tracks("report", "Write a Report…", "Ctrl+R", hand_over.write_report),
    Spec("render", "Render a Video…", "Ctrl+Shift+R", run=hand_over.render_video),
    Spec("still", "Save a Still…", "Ctrl+P", run=hand_over.render_still),
    None,
    _of_selection("present", "Present the Target", "F5", lambda b: b.present()),
    Spec("guided_demo", "Guided Demo", "Shift+F5", when=None),
])
_HELP = Menu("&Help", [Spec("keys", "Keys…", "F1", when=None), Spec("about", "About Wakeline", when=None)])
# fmt: on

MENUS = [_FILE, _EDIT, _BOX, _TRACK, _REVIEW, _GO, _VIEW, _ANALYSE, _HELP]
SPECS = [spec for menu in MENUS for spec in menu.specs]
TOOLBAR = [
    {"open": "", "save": "", "export": ""},
    {"undo": "", "redo": ""},
    {"click_tool": "", "detect": "Find Movers"},
    {"track": "Track", "track_back": "", "pause": "", "stop": "", "real_time": ""},
    {"next_doubt": "Review", "accept": ""},
    {"fit": "", "magnifier": "", "follow": "", "steady": "", "motion": ""},
    {"trails": "", "search": "", "map": ""},
]
"""Groups of actions, with a caption where the icon alone would not say enough."""
TRANSPORT = ["first", "previous", "play", "next", "last"]
