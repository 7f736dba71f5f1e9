from .api.attacking import attack as attack
from .api.auditing import audit as audit
from .api.augmenting import (
    augment as augment,
    open_augmenter as open_augmenter,
    write_augmented as write_augmented,
)
from .api.block_lists import audit_block_list as audit_block_list
from .api.disguises import look_up as look_up
from .api.distance import measure_wmd as measure_wmd
from .api.evaluation import evaluate as evaluate
from .api.examples import write_example as write_example
from .api.exporting import export as export
from .api.hardening import harden as harden
from .api.matching import (
    match as match,
    open_matcher as open_matcher,
    write_matches as write_matches,
)
from .api.plugins import list_plugins as list_plugins
from .api.prediction import predict as predict, write_predictions as write_predictions
from .api.ranking import rank as rank
from .api.reports import report as report
from .api.restoring import (
    open_restorer as open_restorer,
    restore as restore,
    write_restorations as write_restorations,
)
from .api.reviewing import read_review as read_review, write_review as write_review
from .api.training import train as train
from .auditing.block_lists.results import BlockListSummary as BlockListSummary
from .auditing.results import AuditSummary as AuditSummary
from .builders.build import Build as Build, Source as Source
from .core.audit_settings import AuditSettings as AuditSettings
from .core.components import (
    AnswerDefence as AnswerDefence,
    Case as Case,
    Constraint as Constraint,
    Defence as Defence,
    Reading as Reading,
    Scorer as Scorer,
    Strategy as Strategy,
)
from .core.edits import Edit as Edit, Proposal as Proposal, apply_edits as apply_edits
from .core.errors import (
    RefusalError as RefusalError,
    VictimError as VictimError,
    ZhadvError as ZhadvError,
)
from .core.harden_settings import HardenSettings as HardenSettings
from .core.settings import AttackSettings as AttackSettings, Recipe as Recipe
from .core.source import DataFile as DataFile
from .core.text import Document as Document
from .core.train_settings import TrainSettings as TrainSettings
from .core.victim import Answer as Answer, Victim as Victim
from .core.victim_spec import VictimSpec as VictimSpec
from .data.dataset import open_dataset as open_dataset
from .data.pairs import read_bans as read_bans
from .data.run_file import RunFile as RunFile
from .defence.restoring.restorer import Restorer as Restorer
from .engine.answers.gradients import Gradients as Gradients
from .engine.draft import Draft as Draft
from .engine.task import (
    Asking as Asking,
    BlindSearch as BlindSearch,
    Outcome as Outcome,
    QueryScorer as QueryScorer,
    QuerySearch as QuerySearch,
    Task as Task,
)
from .execution.attack_run import Run as Run
from .execution.victims import open_victim as open_victim
from .plugins.context import Context as Context
from .plugins.dictionary import (
    build_dictionary as build_dictionary,
    open_dictionary as open_dictionary,
)
from .plugins.hooks import Register as Register, hookimpl as hookimpl
from .plugins.strategies.base import WordStrategy as WordStrategy
from .plugins.strategies.tables import TableStrategy as TableStrategy
from .runtime.matcher import Match as Match, Matcher as Matcher
