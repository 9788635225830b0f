% Lead scoring: tests of every export.

attribute(top, company_size, enterprise).
attribute(top, budget_confirmed, true).
attribute(top, decision_maker, true).
attribute(top, engagement, high).
attribute(top, timeline, q1).
attribute(mid, company_size, enterprise).
attribute(mid, company_size, mid_market).
attribute(mid, decision_maker, true).
attribute(mid, timeline, q2).
attribute(kid, student, true).
attribute(kid, budget_confirmed, false).
attribute(kid, engagement, medium).

test('each lead is scored once') :-
    all(L-S, lead_score(L, S), [kid-8, mid-40, top-100]),
    lead_score(nobody, 0).

test('a factor uses the newest value') :-
    all(F-P, scoring_factor(mid, F, P), [company_size-15, decision_maker-20, timeline-5]).

test('a threshold includes its score') :-
    all(L-T, lead_tier(L, T), [kid-cold, mid-warm, top-hot]),
    \+ lead_tier(top, cold),
    all(L, lead_qualified(L), [top]).

test('weights and thresholds can be set') :-
    with([attribute(scoring, mid_market_points, 25), attribute(scoring, hot_threshold, 50)],
        ( lead_qualified(mid), lead_tier(mid, hot) )).

test('every bar is named') :-
    all(W, disqualified(kid, W), [student, no_budget]),
    \+ disqualified(mid, _).

test('a competitor is never hot') :-
    with([attribute(top, competitor, true)], ( disqualified(top, competitor), \+ lead_qualified(top),
        lead_tier(top, cold) )).
