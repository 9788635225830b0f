% Explanations: a worked example. Each goal is followed by what holds of its answer.

lifetime_spend(acme, 620000).
tier(Customer, platinum) :- lifetime_spend(Customer, Spend), Spend >= 500000.

example(why(tier(acme, platinum), Facts),
        Facts == [lifetime_spend(acme, 620000)]).

example(explain(lifetime_spend(acme, _), Tree),
        Tree = node(rule(_), [leaf(_, stored_fact)])).
