"""The learners. Each is a module with a `LEARNER` that declares its traits."""

from gaintree.domain.learners import auto, boosting, c45, cart, forest, id3

LEARNERS = {
    module.LEARNER.name: module.LEARNER for module in (auto, id3, c45, cart, forest, boosting)
}
