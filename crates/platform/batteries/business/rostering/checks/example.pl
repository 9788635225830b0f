% Rostering: a worked example. Each goal is followed by what holds of its answer.

attribute(duty_policy, min_rest, 10).
attribute(ana, role, nurse).
attribute(ben, role, nurse).
attribute(one_nurse, seat, nurse).
attribute(one_nurse, count, 1).
attribute(early, start, 6).
attribute(early, end, 14).
relation(early, needs, one_nurse).
attribute(late, start, 14).
attribute(late, end, 22).
relation(late, needs, one_nurse).
relation(ben, prefers, early).
% For assign, once the facts of roster_model/2 are asserted: one worker cannot take two seats that clash.
assign_reject_pair(Slot1, Worker, Slot2, Worker) :-
    relation(Slot1, slot_of, A),
    relation(Slot2, slot_of, B),
    incompatible_shifts(Worker, A, B).

example(propose_roster([early, late], Proposal, Unfilled),
        Proposal-Unfilled == [early-ben, late-ana]-[]).

example(roster_model([early], [Domain|_]),
        Domain == attribute(early_nurse_1, domain, [ana, ben])).
