% Loyalty: a worked example. Each goal is followed by what holds of its answer.

attribute(ana, lifetime_points, 2400).
attribute(ana, redeemed_points, 1500).
attribute(headphones, points_cost, 1000).

example(( loyalty_tier(ana, Tier), points_balance(ana, Points) ),
        Tier-Points == gold-900).

example(( reward_eligible(ana, Reward), points_to_redeem(ana, Reward, Cost) ),
        Reward-Cost == headphones-850).
