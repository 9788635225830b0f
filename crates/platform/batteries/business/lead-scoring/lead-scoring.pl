%% Battery: lead-scoring v1.0.0
%% Title: Lead scoring
%% Requires: (nothing)
%% Tags: sales, crm, leads
%% Description: Scores, tiers and qualifies sales leads, with weights that can be changed.

battery_module('lead-scoring', '1.0.0', auto).

battery_export('lead-scoring', 'scoring_factor/3',
    'scoring_factor(Lead, Factor, Points) — what the lead scores for. Factor is company_size, budget_confirmed, \
decision_maker, engagement or timeline.').
battery_export('lead-scoring', 'lead_score/2',
    'lead_score(Lead, Score) — the sum of the lead''s factors; 0 if it has none.').
battery_export('lead-scoring', 'disqualified/2',
    'disqualified(Lead, Why) — Why is competitor, student or no_budget.').
battery_export('lead-scoring', 'lead_qualified/1',
    'lead_qualified(Lead) — the score reaches qualified_threshold, and nothing disqualifies the lead.').
battery_export('lead-scoring', 'lead_tier/2',
    'lead_tier(Lead, Tier) — hot, warm or cold. A disqualified lead is cold whatever its score.').

battery_input('lead-scoring', lead, attribute(company_size), enum([enterprise, mid_market]), key,
    'Any other size scores nothing.').
battery_input('lead-scoring', lead, attribute(budget_confirmed), bool, key, 'False disqualifies.').
battery_input('lead-scoring', lead, attribute(decision_maker), bool, key, 'Whether the contact can decide.').
battery_input('lead-scoring', lead, attribute(engagement), enum([high, medium]), key,
    'Any other level scores nothing.').
battery_input('lead-scoring', lead, attribute(timeline), enum([q1, q2]), key, 'When the lead means to buy.').
battery_input('lead-scoring', lead, attribute(competitor), bool, key, 'True disqualifies.').
battery_input('lead-scoring', lead, attribute(student), bool, key, 'True disqualifies.').
battery_input('lead-scoring', fixed(scoring), attribute(enterprise_points), number, default(30),
    'For an enterprise.').
battery_input('lead-scoring', fixed(scoring), attribute(mid_market_points), number, default(15),
    'For a mid-market company.').
battery_input('lead-scoring', fixed(scoring), attribute(budget_points), number, default(25),
    'For a confirmed budget.').
battery_input('lead-scoring', fixed(scoring), attribute(decision_maker_points), number, default(20),
    'For a decision maker.').
battery_input('lead-scoring', fixed(scoring), attribute(high_engagement_points), number, default(15),
    'For high engagement.').
battery_input('lead-scoring', fixed(scoring), attribute(med_engagement_points), number, default(8),
    'For medium engagement.').
battery_input('lead-scoring', fixed(scoring), attribute(q1_timeline_points), number, default(10),
    'For buying in q1.').
battery_input('lead-scoring', fixed(scoring), attribute(q2_timeline_points), number, default(5),
    'For buying in q2.').
battery_input('lead-scoring', fixed(scoring), attribute(qualified_threshold), number, default(50),
    'The least score that qualifies.').
battery_input('lead-scoring', fixed(scoring), attribute(hot_threshold), number, default(70),
    'The least score that is hot.').
battery_input('lead-scoring', fixed(scoring), attribute(warm_threshold), number, default(40),
    'The least score that is warm.').

scoring_factor(Lead, Factor, Points) :-
    lead_weight(Factor, Value, Setting, Default),
    core_newest(Lead, Factor, Value),
    core_newest(scoring, Setting, Default, Points).

lead_score(Lead, Score) :-
    lead_subject(Lead),
    findall(Points, scoring_factor(Lead, _, Points), All),
    sum_list(All, Score).

disqualified(Lead, Why) :- lead_bar(Why, Name, Value), core_newest(Lead, Name, Value).

lead_qualified(Lead) :- lead_score(Lead, Score), lead_reaches(Lead, Score, qualified_threshold, 50).

lead_tier(Lead, Tier) :-
    lead_score(Lead, Score),
    (   lead_reaches(Lead, Score, hot_threshold, 70) -> Tier = hot
    ;   lead_reaches(Lead, Score, warm_threshold, 40) -> Tier = warm
    ;   Tier = cold
    ).

lead_reaches(Lead, Score, Setting, Default) :-
    core_newest(scoring, Setting, Default, Least),
    Score >= Least,
    \+ disqualified(Lead, _).

lead_weight(company_size, enterprise, enterprise_points, 30).
lead_weight(company_size, mid_market, mid_market_points, 15).
lead_weight(budget_confirmed, true, budget_points, 25).
lead_weight(decision_maker, true, decision_maker_points, 20).
lead_weight(engagement, high, high_engagement_points, 15).
lead_weight(engagement, medium, med_engagement_points, 8).
lead_weight(timeline, q1, q1_timeline_points, 10).
lead_weight(timeline, q2, q2_timeline_points, 5).

lead_bar(competitor, competitor, true).
lead_bar(student, student, true).
lead_bar(no_budget, budget_confirmed, false).

lead_subject(Lead) :-
    (   var(Lead)
    ->  findall(L, ( ( lead_weight(Name, _, _, _) ; lead_bar(_, Name, _) ), attribute(L, Name, _) ), All),
        sort(All, Leads),
        member(Lead, Leads)
    ;   true
    ).
