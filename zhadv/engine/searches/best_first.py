"""CLARE's search: find the best action at each position, then apply them best first."""

from zhadv.core.chunks import by_count
from zhadv.core.edits import Proposal
from zhadv.engine.task import Asking, Outcome, Task

POSITIONS_AT_ONCE = 32
# Under a tight budget, fewer positions are tried so that each still gets this many actions.
FEWEST_ACTIONS_A_POSITION = 8


class BestFirstSearch:
    def search(self, task: Task) -> Asking[Outcome]:
        goal, draft = task.goal, task.original
        spare = max(task.queries_left - task.edit_budget + 1, (task.queries_left + 1) // 2, 1)
        reach = max(spare // FEWEST_ACTIONS_A_POSITION, min(task.edit_budget, spare // 2), 1)
        positions = task.ranked()[:reach]
        actions: list[tuple[float, Proposal]] = []
        for some in by_count(positions, POSITIONS_AT_ONCE):
            for proposals in task.proposals(draft, some):
                likeliest = sorted(proposals, key=lambda proposal: -proposal.closeness)
                if allowed := task.allowed(draft, likeliest[: spare // len(positions)]):
                    answers = yield [draft.plus(proposal) for proposal in allowed]
                    distances = [goal.distance(a) - 1e9 * goal.met_by(a) for a in answers]
                    actions.append((min(distances), allowed[distances.index(min(distances))]))
        for _, action in sorted(actions, key=lambda scored: scored[0]):
            if task.allowed(draft, [action]):
                draft = draft.plus(action)
                (answer,) = yield [draft]
                if goal.met_by(answer):
                    return draft, "flipped"
        return task.exhausted(draft)
