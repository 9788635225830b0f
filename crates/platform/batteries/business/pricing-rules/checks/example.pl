% Pricing rules: a worked example. Each goal is followed by what holds of its answer.

attribute(desk, base_price, 200).
attribute(desk, price_floor, 150).
relation(desk, has_discount, spring).
attribute(spring, pct_off, 10).
attribute(ana, pricing_tier, vip).

example(effective_price(desk, ana, Price),
        Price =:= 144).

example(price_capped(desk, ana, Price),
        Price == 150).
