% Approval chains: a worked example. Each goal is followed by what holds of its answer.

attribute(laptop, amount, 2500).
attribute(laptop_1, request, laptop).
attribute(laptop_1, approver, manager).
attribute(laptop_1, step, 1).
attribute(large, threshold, 1000).
attribute(large, approver, finance).
relation(laptop, approved_by, manager).

example(next_approver(laptop, Who),
        Who == finance).

example(approval_blocked(laptop, Why),
        Why == awaiting(finance)).
