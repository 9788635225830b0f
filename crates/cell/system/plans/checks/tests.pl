% Plan execution: tests of every export.

relation(p, has_step, d).
relation(p, has_step, b).
relation(p, has_step, c).
relation(p, has_step, a).
relation(p, has_step, a).
relation(d, depends_on, b).
relation(d, depends_on, c).
relation(b, depends_on, a).
relation(c, depends_on, a).
relation(q, has_step, e).
relation(e, depends_on, d).
attribute(a, status, running).
attribute(a, status, done).

test(a_repeated_step_counts_once) :- all(S, plan_has_step(p, S), [d, b, c, a]).
test(needs_are_direct) :- all(E, plan_step_needs(p, d, E), [b, c]).
test(each_step_has_one_status) :- all(S-T, plan_step_status(p, S, T), [d-blocked, b-ready, c-ready, a-done]).
test(a_running_step_is_not_ready) :- with([attribute(b, status, running)], all(S, plan_step_ready(p, S), [c])).
test(a_failed_step_still_blocks) :-
    with([attribute(b, status, failed), attribute(c, status, skipped)], all(S-W, plan_step_blocked(p, S, W), [d-[b]])).
test(a_step_of_another_plan_blocks) :- all(W, plan_step_blocked(q, e, W), [[d]]).
test(the_newest_status_counts) :- with([attribute(a, status, pending)], \+ plan_step_done(p, _)).
test(counts_list_every_plan) :- all(P-D/T, plan_step_counts(P, D, T), [p-1/4, q-0/1]).
test(all_done_needs_steps) :- \+ plan_all_done(none), \+ plan_all_done(p).
test(all_done) :- with([attribute(e, status, completed)], all(P, plan_all_done(P), [q])).
test(order_keeps_to_the_plan) :- all(P-O, plan_step_order(P, O), [p-[a, b, c, d], q-[e]]).
test(a_cycle_is_an_error) :-
    with([relation(a, depends_on, d)], throws(plan_step_order(p, _), domain_error(acyclic_plan, d))).
