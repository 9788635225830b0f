%% Battery: prob-economy v1.0.0
%% Title: Market uncertainty
%% Requires: prob-core-iso, economy
%% Tags: games, probability, prices
%% Description: The chance of shortages and rushes, and the prices that follow.

battery_module('prob-economy', '1.0.0', auto).

battery_export('prob-economy', 'supply_disruption/2',
    'supply_disruption(Item, P) — the chance of a shortage: that of the strongest trigger, and 0.05 with none. An \
unbound Item gives each item that has a base price.').
battery_export('prob-economy', 'demand_spike/2',
    'demand_spike(Item, P) — the chance of a rush: that of the strongest trigger, and 0.05 with none.').
battery_export('prob-economy', 'supply_disruption/1',
    'supply_disruption(Item) — weighted by supply_disruption/2. Ask with probability/2.').
battery_export('prob-economy', 'demand_spike/1',
    'demand_spike(Item) — weighted by demand_spike/2. Ask with probability/2.').
battery_export('prob-economy', 'market_volatility/3',
    'market_volatility(Item, Shortage, Rush) — both chances.').
battery_export('prob-economy', 'expected_price/2',
    'expected_price(Item, Price) — the mean of buy_price/2, where a shortage adds 50% and, independently, a rush adds 25%.').
battery_export('prob-economy', 'price_range/4',
    'price_range(Item, Base, Low, High) — Base is buy_price/2. Low and High lie one standard deviation either side of \
the expected price, within the prices that can occur.').

battery_input('prob-economy', item, attribute(base_price), number, key, 'As the economy battery reads it.').
battery_input('prob-economy', item, attribute(import_dependent), bool, default(false), 'It comes by a trade route.').
battery_input('prob-economy', item, attribute(perishable), bool, default(false), 'It spoils.').
battery_input('prob-economy', item, attribute(category), atom, optional, 'weapon, armor, healing, food and fuel have triggers.').
battery_input('prob-economy', fixed(world), attribute(trade_route_blocked), bool, default(false), 'Shortage of imports: 0.8.').
battery_input('prob-economy', fixed(world), attribute(weather), atom, optional,
    'In a storm, shortage of imports: 0.5; of perishables: 0.3.').
battery_input('prob-economy', fixed(world), attribute(season), atom, optional,
    'In winter, shortage of perishables: 0.4; rush on food and fuel: 0.5.').
battery_input('prob-economy', fixed(world), attribute(recent_conflict), bool, default(false),
    'Shortage of anything: 0.25; rush on healing: 0.75.').
battery_input('prob-economy', fixed(world), attribute(threat_rising), bool, default(false),
    'Rush on weapons and armor: 0.7; on healing: 0.5.').

prob_rule(supply_disruption(Item), P) :- supply_disruption(Item, P).
prob_rule(demand_spike(Item), P) :- demand_spike(Item, P).

supply_disruption(Item) :- prob_plain_call(supply_disruption(Item)).

demand_spike(Item) :- prob_plain_call(demand_spike(Item)).

supply_disruption(Item, P) :- market_strongest(shortage, Item, P).

demand_spike(Item, P) :- market_strongest(rush, Item, P).

market_volatility(Item, Shortage, Rush) :-
    supply_disruption(Item, Shortage),
    demand_spike(Item, Rush).

expected_price(Item, Price) :-
    buy_price(Item, Base),
    market_volatility(Item, Shortage, Rush),
    market_moment(1, Shortage, Rush, Mean),
    Price is Base * Mean.

price_range(Item, Base, Low, High) :-
    buy_price(Item, Base),
    market_volatility(Item, Shortage, Rush),
    market_moment(1, Shortage, Rush, Mean),
    market_moment(2, Shortage, Rush, Square),
    market_moment(1, 1, 1, Worst),
    Deviation is sqrt(Square - Mean * Mean),
    Low is Base * max(1.0, Mean - Deviation),
    High is Base * min(Worst, Mean + Deviation).

% The mean of the Nth power of the factor by which the price rises.
market_moment(N, Shortage, Rush, Moment) :-
    Moment is (1 + Shortage * (1.5 ** N - 1)) * (1 + Rush * (1.25 ** N - 1)).

market_strongest(Event, Item, P) :-
    ( var(Item) -> core_newest(Item, base_price, _) ; true ),
    findall(Weight,
            ( market_trigger(Event, Setting = State, Trait, Weight),
              core_newest(world, Setting, State),
              ( Trait = (Name = Value) -> core_newest(Item, Name, Value) ; true )
            ),
            Weights),
    core_max_list([0.05|Weights], P).

market_trigger(shortage, trade_route_blocked = true, import_dependent = true, 0.8).
market_trigger(shortage, weather = storm, import_dependent = true, 0.5).
market_trigger(shortage, weather = storm, perishable = true, 0.3).
market_trigger(shortage, season = winter, perishable = true, 0.4).
market_trigger(shortage, recent_conflict = true, any, 0.25).
market_trigger(rush, recent_conflict = true, category = healing, 0.75).
market_trigger(rush, threat_rising = true, category = weapon, 0.7).
market_trigger(rush, threat_rising = true, category = armor, 0.7).
market_trigger(rush, threat_rising = true, category = healing, 0.5).
market_trigger(rush, season = winter, category = food, 0.5).
market_trigger(rush, season = winter, category = fuel, 0.5).
