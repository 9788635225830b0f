% Lead scoring: a worked example. Each goal is followed by what holds of its answer.

attribute(acme, company_size, enterprise).
attribute(acme, budget_confirmed, true).
attribute(acme, engagement, high).

example(lead_score(acme, Score),
        Score == 70).

example(lead_tier(acme, Tier),
        Tier == hot).
