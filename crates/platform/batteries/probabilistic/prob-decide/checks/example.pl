% Decisions under uncertainty: a worked example. Each goal is followed by what holds of its answer.

action(picnic).
action(museum).

prob_rule(rain, 0.25).
prob_rule(outcome(picnic, soaked), 1.0) :- rain.
prob_rule(outcome(picnic, delighted), 1.0) :- \+ rain.
prob_rule(outcome(museum, content), 1.0).

utility(soaked, -40).
utility(delighted, 80).
utility(content, 30).

example(eu(museum, Utility),
        Utility =:= 30).

example(best_action(Action, Utility),
        Action-Utility == picnic-50.0).
