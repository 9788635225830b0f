% Trust: a worked example. Each goal is followed by what holds of its answer.

attribute(smith_ana, score, 60).
relation(smith, knows_topic, tunnel).
attribute(tunnel, sensitivity, high).
relation(smith, can_assist, repair).

example(( trust_probability(smith, ana, P), npc_price_modifier(smith, ana, Factor) ),
        P-Factor == 0.8-0.85).

example(probability(will_share_info(smith, ana, tunnel), P),
        P =:= 0.4).

% Help is evidence of trust, so the secret becomes likelier.
example(probability(will_share_info(smith, ana, tunnel), will_assist(smith, ana, repair), P),
        P =:= 0.5).
