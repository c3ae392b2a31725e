import numpy as np
import pytest
from sklearn import metrics
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from gaintree.domain.evaluation.metrics import outcomes, score
from gaintree.domain.growing.pruning import ccp_alphas
from gaintree.domain.learners import cart
from tests.domain.tables import generated, learned, predicted


def theirs(data, weights=None, **options):
    kind = DecisionTreeClassifier if data.classes else DecisionTreeRegressor
    return kind(random_state=0, **options).fit(data.values.T, data.target, weights)


@pytest.mark.parametrize("classes", [2, 5, 0])
@pytest.mark.parametrize("blanks", [0, 0.1])
@pytest.mark.parametrize("weighted", [False, True])
def test_cart_picks_the_same_splits_wherever_there_is_no_tie(classes, blanks, weighted):
    data = generated(6000, classes, blanks=blanks)
    weights = 1 + np.arange(classes) * float(weighted)
    ours = learned(cart, data, class_weights=weights)
    other = theirs(data, weights[data.target.astype(int)] if classes else None).tree_
    pending, same = [(0, 0)], 0
    while pending:
        node, twin = pending.pop()
        assert ours.counts.n_samples[node] == other.n_node_samples[twin]
        assert ours.counts.impurity[node] == pytest.approx(other.impurity[twin], abs=1e-9)
        twins = [other.children_left[twin], other.children_right[twin]]
        if not ours.splits.is_split[node] or twins[0] < 0:
            assert other.impurity[twin] < 1e-9 or ours.splits.is_split[node] == (twins[0] >= 0)
            continue
        children = list(ours.splits.children_of(node))
        risk = (other.impurity * other.weighted_n_node_samples)[twins].sum()
        assert (ours.counts.impurity * ours.counts.weighted_count)[children].sum() == pytest.approx(
            risk, abs=1e-7
        )
        # Otherwise the two splits are different and equally good: a tie.
        is_same = ours.splits.column[node] == other.feature[twin]
        is_same &= ours.counts.n_samples[children[0]] == other.n_node_samples[twins[0]]
        if is_same and ours.splits.threshold[node] == pytest.approx(
            other.threshold[twin], abs=1e-6
        ):
            same += 1
            pending += zip(children, twins, strict=True)
    assert same > 300


@pytest.mark.parametrize("classes", [2, 4, 0])
def test_the_pruning_path_is_the_same(classes):
    data = generated(4000, classes, seed=3)
    ours = learned(cart, data, max_depth=5, min_leaf=40)
    other = theirs(data, max_depth=5, min_samples_leaf=40)
    path = other.cost_complexity_pruning_path(data.values.T, data.target)
    steps = np.unique(ccp_alphas(ours))
    assert len(steps) > 10
    assert steps == pytest.approx(path.ccp_alphas)
    for price, impurity in zip(steps, path.impurities, strict=True):
        kept = ours.prune(ccp_alphas(ours) > price)
        risk = kept.counts.impurity * kept.counts.n_samples
        assert risk[kept.splits.is_leaf].sum() / 4000 == pytest.approx(impurity)


@pytest.mark.parametrize("classes", [2, 4, 0])
def test_the_scores_are_the_same(classes):
    tree, test = (
        learned(cart, generated(900, classes), min_leaf=150),
        generated(500, classes, seed=1),
    )
    labels = [str(code) for code in range(classes)]
    ours = score(
        outcomes(tree.outputs, test.values, test.target, np.arange(500), classes),
        labels,
        "test",
    )
    pair = (test.target, predicted(tree, test.values))
    if not classes:
        assert ours["r2"] == pytest.approx(metrics.r2_score(*pair))
        assert ours["rmse"] == pytest.approx(metrics.root_mean_squared_error(*pair))
        assert ours["mae"] == pytest.approx(metrics.mean_absolute_error(*pair))
        return
    assert ours["accuracy"] == pytest.approx(metrics.accuracy_score(*pair))
    assert ours["accuracy_interval"][0] < ours["accuracy"] < ours["accuracy_interval"][1]
    assert ours["balanced_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(*pair))
    assert ours["log_loss"] == pytest.approx(
        metrics.log_loss(test.target, tree.outputs(test.values)), 0.01
    )
    assert ours["confusion_matrix"]["counts"] == metrics.confusion_matrix(*pair).tolist()
    by_class = np.transpose(
        metrics.precision_recall_fscore_support(*pair, average=None, zero_division=0)
    )
    assert np.allclose([list(scores.values()) for scores in ours["per_class"].values()], by_class)
    if classes == 2:
        assert ours["auc"] == pytest.approx(
            metrics.roc_auc_score(test.target, tree.outputs(test.values)[:, 1])
        )
