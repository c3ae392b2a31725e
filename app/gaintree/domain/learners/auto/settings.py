"""What `auto`'s method depends on, each with its reason. None was set for any one table."""

# Choosing the kind of tree.
# The held-out log likelihood, in nats, by which a tree must beat one leaf. Noise gives so much less
# than once in a hundred tables. A table of few rows cannot show so much, and is asked for less.
CLEAR_LEAD = 4.0
# A tree is judged this far from the leaf's answer toward its own, so that being too sure of a true
# signal does not hide it.
TRUST = 0.6
# The exact tree is large, so it must gain this much more than the taught tree and its teacher.
EXACT_HANDICAP = 1.1

# The teacher. A table of this many cells gets one boosted model; a smaller one several, and more
# trees in its forest, since they cost little and its teacher is less steady.
TEACHER_CELLS = 600_000
BOOSTING_ROUNDS = 100
# A noisy target is learned best slowly and a clean one quickly, in the rounds that there are.
NOISY_RATE = 0.12
CLEAN_RATE = 0.3

# Made-up rows. With under about 6,000 rows in all, the deep splits are chosen on too few.
FEWEST_TAUGHT = 6000
TAUGHT_PER_ROW = 2.5
# Each stays near a real row, where the teacher can be trusted: it has a mate among the 50 rows on
# either side in a tree's order, takes this share of its cells, and moves this part of the way.
NEIGHBOURHOOD = 50
SWAP_SHARE = 0.15
JITTER = 0.3

# The search. It reads about this many cells, in 30 to 300 passes over the rows.
SEARCH_CELLS = 300_000_000
# Where max_leaves sets the size, each leaf is precious, and it gets this many times as much.
SIZED_EFFORT = 4

# The size. The most that the root's entropy counts for, beside an error rate: enough to keep a
# split that parts high risk from low though both sides answer alike.
ENTROPY_SHARE = 0.6
# The price of a leaf, as a share of what luck gains: half a row, or the teacher's squared error.
LEAF_PRICE = 0.8
# The loss that a tree 2.7 times as large must save, to be worth reading.
SIZE_PRICE = 0.022
EASY_LEAVES = 14  # added to the size, since few leaves are all about as easy to read

# The leaves. A target is noisy if the teacher gets more than this share of it wrong.
NOISY_ERROR = 0.05
# There a leaf holds a hundredth of the rows, up to this many; twice that if a class is rare.
LEAST_LEAF = 5
RARE_SHARE = 1 / 3
# What the teacher's answer counts for in a leaf's own, in rows.
TEACHER_ROWS = 60.0
# Beyond this, a score for each row and class, or a probability for each node and class, costs too
# much. The teacher is then a forest alone, and a leaf leans on its parent.
MANY_CLASSES = 30
