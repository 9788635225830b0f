% Assignment search: a worked example. Each goal is followed by what holds of its answer.

attribute(keynote, domain, [hall, annex]).
attribute(workshop, domain, [hall, annex, lab]).
relation(morning, distinct, keynote).
relation(morning, distinct, workshop).
assign_reject(keynote, annex).
assign_cost(workshop, annex, 5).
assign_cost(workshop, lab, 2).

example(assign_best([keynote, workshop], 100, best(Rooms, Cost, _, complete)),
        Rooms-Cost == [keynote-hall, workshop-lab]-2).
