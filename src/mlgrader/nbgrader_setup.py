"""What a course's `nbgrader_config.py` calls, so that nbgrader's own commands use mlgrader."""

from traitlets.config import Config


def _steps(*names: str) -> list[str]:
    return [name if "." in name else f"nbgrader.preprocessors.{name}" for name in names]


RELEASE_STEPS = _steps(
    "IncludeHeaderFooter",
    "mlgrader.build.preprocessors.PrepareCells",
    "InstantiateTests",
    "LockCells",
    "mlgrader.build.preprocessors.ClearAnswers",
    "ClearOutput",
    "CheckCellMetadata",
    "ComputeChecksums",
    "mlgrader.build.preprocessors.RegisterCells",
    "ClearHiddenTests",
    "ClearMarkScheme",
    "ComputeChecksums",
    "CheckCellMetadata",
)


def use_mlgrader(c: Config) -> None:
    c.GenerateAssignment.preprocessors = RELEASE_STEPS
    c.Autograde.sanitize_preprocessors = []
    c.Autograde.autograde_preprocessors = _steps(
        "mlgrader.stock.autograde.Grade", "mlgrader.stock.autograde.ApplyPolicy"
    )
    c.GenerateFeedback.preprocessors = _steps(
        "mlgrader.stock.feedback.HideTests",
        "GetGrades",
        "mlgrader.stock.feedback.WithholdQuizzes",
        "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
    )
