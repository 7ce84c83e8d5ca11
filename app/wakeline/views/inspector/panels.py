"""What the network saw, and what each of the two made of it."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QGridLayout, QWidget

from tracker_core.analysis.heat import heat
from tracker_core.geometry import Box
from tracker_core.tracking.matching.matches import MasMatch, Match, McaMatch
from wakeline.views.inspector.tiles import BarTile, ImageTile, Tile
from wakeline.views.parts import theme
from wakeline.views.parts.colours import INK

_PROPOSALS_SHOWN = 8


class Panel(QWidget):
    def __init__(self, heading: str, *row: Tile) -> None:
        super().__init__()
        self.grid = QGridLayout(self)
        self.grid.setSpacing(6)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.addWidget(theme.label(heading, "heading"), 0, 0, 1, len(row))
        for column, tile in enumerate(row):
            self.grid.addWidget(tile, 1, column)
            self.grid.setColumnStretch(column, 1)

    def set_blank(self, blank: bool) -> None:
        for tile in self.findChildren(Tile):
            tile.set_blank(blank)


class CropsPanel(Panel):
    def __init__(self) -> None:
        self.first = ImageTile("Template", "The target as it was first boxed.")
        self.recent = ImageTile(
            "Recent look", "The target as it was lately seen: the other half of the template."
        )
        self.search = ImageTile("Search", "The part of this frame that the network looked at.")
        self.motion = ImageTile("Motion cue", "The search crop less its background: what moves stands out.")
        super().__init__("WHAT THE NETWORK SEES", self.first, self.recent, self.search, self.motion)

    def show_match(self, match: Match) -> None:
        self.first.show_crop(match.templates[0])
        self.recent.show_crop(match.templates[1])
        self.search.show_crop(match.search)
        self.motion.setVisible(match.profile.is_compact)
        self.grid.setColumnStretch(3, int(match.profile.is_compact))
        difference = (match.search[..., :3].astype(int) - match.search[..., 3:]).mean(axis=2, keepdims=True)
        self.motion.show_rgb((80 + 3 * difference).clip(0, 255).astype(np.uint8).repeat(3, axis=2))


class MasPanel(Panel):
    def __init__(self) -> None:
        self.classification = ImageTile(
            "Classification", "For each place, the confidence that the target is there."
        )
        self.regression = ImageTile("Regression", "The boxes that the most confident places propose.")
        self.pairs = ImageTile(
            "Scale pairs",
            "Template scale (rows) on search scale (columns), 2% apart. Each number is a pair's peak logit,\n"
            "and the winner is outlined. While the scale is steady, most frames need only the middle pair.",
        )
        super().__init__("SIAMMAS", self.classification, self.regression, self.pairs)
        self._proposals = self.regression.add_outlines(theme.faded(INK.amber, 0.45), 1)
        self._best = self.regression.add_outlines(INK.accent, 2)
        self.winner = self.pairs.add_outlines(INK.accent, 2)
        font = QFont(self.font().family(), 8)
        self._numbers = {cell: pg.TextItem(color=INK.text, anchor=(0.5, 0.5)) for cell in np.ndindex(3, 3)}
        for (row, column), number in self._numbers.items():
            number.setFont(font)
            number.setPos((column + 0.5) / 3, (row + 0.5) / 3)
            self.pairs.view.addItem(number)

    def show_match(self, match: MasMatch) -> None:
        self.classification.show_rgb(heat(match.logits))
        self.regression.show_crop(match.search)
        cells = np.argsort(-match.logits, axis=None)[:_PROPOSALS_SHOWN]
        boxes = [match.box_at(*divmod(int(cell), len(match.logits))) for cell in cells]
        self._proposals.show_boxes(boxes[1:], match.region)
        self._best.show_boxes(boxes[:1], match.region)
        table = match.pair_logits
        nearness = np.nan_to_num(np.exp(2 * (table - np.nanmax(table))))[..., None]
        self.pairs.show_rgb(((16, 22, 31) + nearness * (14, 62, 56)).astype(np.uint8))
        for cell, number in self._numbers.items():
            number.setText("·" if np.isnan(table[cell]) else f"{table[cell]:.1f}")
        row, column = match.pair
        self.winner.show_boxes([Box(column + 0.04, row + 0.04, 0.92, 0.92)], Box(0, 0, 3, 3))
        self.pairs.caption.setText(
            "Scale pairs: middle" if np.isnan(table).any() else "Scale pairs: all nine"
        )


class McaPanel(Panel):
    def __init__(self) -> None:
        self.levels = [
            ImageTile("Shallow level", "The response of the finer features."),
            ImageTile("Deep level", "The response of the broader features."),
        ]
        self.fused = ImageTile(
            "Fused", "The two responses, weighted by how far each can be trusted on this frame."
        )
        self.weights = BarTile(
            "Level weights", "A level counts for more when its peak is high and stands alone."
        )
        self.gates = BarTile(
            "Channel gates: shallow, deep", "How much of each channel the attention lets through."
        )
        super().__init__("SIAMMCA", *self.levels, self.fused)
        self.grid.addWidget(self.weights, 2, 0)
        self.grid.addWidget(self.gates, 2, 1, 1, 2)

    def show_match(self, match: McaMatch) -> None:
        for tile, logits in zip(self.levels, match.level_logits, strict=True):
            tile.show_rgb(heat(logits))
        self.fused.show_rgb(heat(match.logits))
        self.weights.show_values(match.level_weights)
        self.weights.caption.setText("Weights {:.2f} : {:.2f}".format(*match.level_weights))
        self.gates.show_values(match.gates)
