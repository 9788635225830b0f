% Invoice rules: a worked example. Each goal is followed by what holds of its answer.

attribute(today, absolute_days, 20020).
attribute(inv1, amount, 1000).
attribute(inv1, due_absolute_days, 20000).

example(escalation_level(inv1, Level),
        Level == warning).

example(payment_due_amount(inv1, Owed),
        Owed == 1050).
