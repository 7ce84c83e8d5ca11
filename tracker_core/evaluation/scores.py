"""One tracker's scores on some sequences, and their summaries."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tracker_core.annotations.series import Series
from tracker_core.evaluation.long_term import Claims, f_score
from tracker_core.evaluation.measures import Curves, scored_errors
from tracker_core.evaluation.vot import Resets, usual_lengths, vot_measures


@dataclass(frozen=True, eq=False)
class SequenceScore:
    """It has `curves` or `resets`, by its protocol."""

    name: str
    attributes: frozenset[str]
    curves: Curves | None = None
    resets: Resets | None = None
    claims: Claims | None = None
    """Only for a single pass."""
    hidden_frames: int = 0
    hidden_reported: int = 0
    """Of those, how many the tracker did not call seen."""

    @classmethod
    def of_runs(
        cls,
        name: str,
        attributes: frozenset[str],
        runs: Sequence[tuple[Series, Series]],
        rules: str = "default",
    ) -> "SequenceScore":
        """Each run is a result, and the truth for the same frames."""
        return cls(
            name,
            attributes,
            Curves.of([scored_errors(result, truth, rules) for result, truth in runs]),
            claims=Claims.of(*runs[0]) if len(runs) == 1 else None,
            hidden_frames=sum(int(truth.hidden.sum()) for _, truth in runs),
            hidden_reported=sum(int((truth.hidden & ~result.visible).sum()) for result, truth in runs),
        )


@dataclass
class Scores:
    name: str
    protocol: str = "ope"
    sequences: list[SequenceScore] = field(default_factory=list)
    steps: int = 0
    """One for each target and frame that was tracked."""
    seconds: float = 0
    eao_lengths: tuple[int, int] | None = None

    @property
    def attributes(self) -> list[str]:
        return sorted({attribute for each in self.sequences for attribute in each.attributes})

    @property
    def curves(self) -> Curves | None:
        curves = [each.curves for each in self.sequences if each.curves]
        return Curves.mean(curves) if curves else None

    def among(self, sequences: list[SequenceScore]) -> "Scores":
        """The expected overlap keeps the range of the whole, so that the parts can be compared."""
        return Scores(self.name, self.protocol, sequences, eao_lengths=self._lengths())

    def having(self, attribute: str) -> "Scores":
        return self.among([each for each in self.sequences if attribute in each.attributes])

    def summary(self) -> dict[str, float]:
        figures: dict[str, float] = {"sequences": len(self.sequences)}
        if curves := self.curves:
            figures |= curves.headlines
        if resets := self._resets():
            figures |= vot_measures(resets, self.eao_lengths)
        claims = [each.claims for each in self.sequences if each.claims]
        if claims and self.protocol == "ope":
            figures |= f_score(claims)
        if hidden := sum(each.hidden_frames for each in self.sequences):
            figures["hidden_reported"] = sum(each.hidden_reported for each in self.sequences) / hidden
        if self.seconds:
            figures["fps"] = self.steps / self.seconds
        return figures

    def _resets(self) -> list[Resets]:
        return [each.resets for each in self.sequences if each.resets]

    def _lengths(self) -> tuple[int, int] | None:
        resets = self._resets()
        return self.eao_lengths or (usual_lengths(resets) if resets else None)
