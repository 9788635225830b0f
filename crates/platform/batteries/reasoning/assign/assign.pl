%% Battery: assign v1.0.0
%% Title: Assignment search
%% Requires: (nothing)
%% Tags: constraints, search, optimisation
%% Description: Gives each variable a value under constraints, or the cheapest such assignment, within a budget of
%%   search steps. Add clauses to assign_reject(Var, Value), assign_reject_pair(Var1, Value1, Var2, Value2) and
%%   assign_cost(Var, Value, Cost).

:- use_module(library(assoc)).
:- multifile(assign_reject/2).
:- dynamic(assign_reject/2).
:- discontiguous(assign_reject/2).
:- multifile(assign_reject_pair/4).
:- dynamic(assign_reject_pair/4).
:- discontiguous(assign_reject_pair/4).
:- multifile(assign_cost/3).
:- dynamic(assign_cost/3).
:- discontiguous(assign_cost/3).

battery_module(assign, '1.0.0', auto).

battery_export(assign, 'assign_domain/2',
    'assign_domain(Var, Values) — the newest domain of Var, without repeats and rejected values.').
battery_export(assign, 'assign_solve/2',
    'assign_solve(Vars, Result) — assign_solve/3 with a budget of 10000.').
battery_export(assign, 'assign_solve/3',
    'assign_solve(Vars, Budget, Result) — solution(Assignment, Explored), unsat(Explored), unsat(empty_domain(Var)) \
or budget_exhausted(Explored). Assignment is Var-Value pairs in the order of Vars, and Explored counts the \
values tried. The smallest domain goes first, and its cheapest value.').
battery_export(assign, 'assign_best/3',
    'assign_best(Vars, Budget, Result) — best(Assignment, Cost, Explored, complete) for the cheapest assignment, or \
with budget_exhausted last for the cheapest so far. If none was found, as assign_solve/3. Costs may be \
negative.').
battery_export(assign, 'assign_violations/2',
    'assign_violations(Assignment, Violations) — what the assignment breaks: rejected(Var, Value), also for a value \
outside the domain, then pair(Var1, Value1, Var2, Value2), then distinct(Group, Var1, Var2).').

battery_input(assign, variable, attribute(domain), list, key, 'The values that it may take.').
battery_input(assign, group, relation(distinct), ref(variable), key,
    'One fact for each member; no two members take the same value.').

assign_reject(_, _) :- fail.
assign_reject_pair(_, _, _, _) :- fail.
assign_cost(_, _, _) :- fail.

assign_domain(Var, Values) :-
    core_newest(Var, domain, Domain),
    core_unique(Domain, Unique),
    findall(Value, ( member(Value, Unique), \+ assign_reject(Var, Value) ), Values).

assign_solve(Vars, Result) :- assign_solve(Vars, 10000, Result).

assign_solve(Vars, Budget, Result) :- assign_search(first, Vars, Budget, Result).

assign_best(Vars, Budget, Result) :- assign_search(best, Vars, Budget, Result).

assign_violations(Assignment, Violations) :-
    findall(Violation, assign_violation(Assignment, Violation), Violations).

assign_violation(Assignment, rejected(Var, Value)) :-
    member(Var-Value, Assignment),
    once(( assign_reject(Var, Value) ; core_newest(Var, domain, Domain), \+ memberchk(Value, Domain) )).
assign_violation(Assignment, pair(Var1, Value1, Var2, Value2)) :-
    assign_has_pair_rules,
    assign_two(Assignment, Var1-Value1, Var2-Value2),
    once(assign_clash(Var1, Value1, Var2, Value2)).
assign_violation(Assignment, distinct(Group, Var1, Var2)) :-
    findall((G-Value)-Var, ( member(Var-Value, Assignment), assign_group(Var, G) ), Uses),
    core_keysort(Uses, Sorted),
    core_group_pairs(Sorted, Shared),
    member((Group-_)-Vars, Shared),
    assign_two(Vars, Var1, Var2).

assign_two(List, First, Second) :- append(_, [First|Later], List), member(Second, Later).

assign_group(Var, Group) :- setof(G, relation(G, distinct, Var), Groups), member(Group, Groups).

assign_has_pair_rules :- \+ \+ ( clause(assign_reject_pair(_, _, _, _), Body), Body \== fail ).

assign_clash(Var1, Value1, Var2, Value2) :-
    assign_reject_pair(Var1, Value1, Var2, Value2) ; assign_reject_pair(Var2, Value2, Var1, Value1).

% A node is node(Domains, Queue, Bound). Domains maps a variable to its Cost-Value options, cheapest first, or to
% chosen(Value). Queue has Size-Var keys. Bound is the least that the node can cost.
% The search threads run(Explored, Found, Status), so its budget survives backtracking with no side effect.
assign_search(Aim, Vars, Budget, Result) :-
    sort(Vars, Unique),
    maplist(assign_options, Unique, Pairs),
    (   memberchk(Empty-[], Pairs)
    ->  Result = unsat(empty_domain(Empty))
    ;   empty_assoc(None),
        core_foldl(assign_enter, Pairs, node(None, None, 0), Root),
        ( assign_has_pair_rules -> Watched = Unique ; Watched = [] ),
        assign_expand(Root, job(Aim, Budget, Watched), run(0, none, searching), Run),
        assign_result(Aim, Vars, Run, Result)
    ).

assign_options(Var, Var-Options) :-
    findall(Cost-Value,
            ( assign_domain(Var, Values), member(Value, Values), ( assign_cost(Var, Value, Cost) -> true ; Cost = 0 ) ),
            Unsorted),
    sort(Unsorted, Options).

assign_enter(Var-Options, node(Domains0, Queue0, Bound0), node(Domains, Queue, Bound)) :-
    Options = [Least-_|_],
    length(Options, Size),
    put_assoc(Var, Domains0, Options, Domains),
    put_assoc(Size-Var, Queue0, true, Queue),
    Bound is Bound0 + Least.

assign_result(Aim, Vars, run(Explored, Found, Status), Result) :-
    (   Found = found(Domains, Cost)
    ->  maplist(assign_choice(Domains), Vars, Assignment),
        (   Aim == first -> Result = solution(Assignment, Explored)
        ;   Status == searching -> Result = best(Assignment, Cost, Explored, complete)
        ;   Result = best(Assignment, Cost, Explored, budget_exhausted)
        )
    ;   Status == searching -> Result = unsat(Explored)
    ;   Result = budget_exhausted(Explored)
    ).

assign_choice(Domains, Var, Var-Value) :- get_assoc(Var, Domains, chosen(Value)).

% A variable whose domain shrank is in the queue again under its new size, so its older keys come up too late.
assign_expand(node(Domains, Queue0, Bound), Job, Run0, Run) :-
    (   del_min_assoc(Queue0, _-Var, _, Queue)
    ->  get_assoc(Var, Domains, Options),
        (   Options = [Least-_|_]
        ->  Others is Bound - Least, assign_try(Options, Var, node(Domains, Queue, Others), Job, Run0, Run)
        ;   assign_expand(node(Domains, Queue, Bound), Job, Run0, Run)
        )
    ;   Run0 = run(Explored, _, _),
        ( Job = job(first, _, _) -> Status = solved ; Status = searching ),
        assoc_to_list(Domains, Chosen),
        core_foldl(assign_add_cost, Chosen, 0, Cost),
        Run = run(Explored, found(Domains, Cost), Status)
    ).

assign_add_cost(Var-chosen(Value), Sum0, Sum) :- ( assign_cost(Var, Value, Cost) -> Sum is Sum0 + Cost ; Sum = Sum0 ).

assign_try([], _, _, _, Run, Run).
assign_try([Cost-Value|Options], Var, Node, Job, Run0, Run) :-
    Node = node(Domains0, Queue, Others),
    Job = job(_, Budget, Watched),
    Run0 = run(Explored0, Found, Status),
    Bound is Others + Cost,
    (   ( Status \== searching ; assign_beaten(Found, Bound) )
    ->  Run = Run0
    ;   Explored0 >= Budget
    ->  Run = run(Explored0, Found, exhausted)
    ;   Explored is Explored0 + 1,
        put_assoc(Var, Domains0, chosen(Value), Domains),
        findall(Mate, ( relation(Group, distinct, Var), relation(Group, distinct, Mate) ), Mates),
        (   core_foldl(assign_prune(same(Value)), Mates, node(Domains, Queue, Bound), Distinct),
            core_foldl(assign_prune(clash(Var, Value)), Watched, Distinct, Child),
            Child = node(_, _, Least),
            \+ assign_beaten(Found, Least)
        ->  assign_expand(Child, Job, run(Explored, Found, Status), Run1)
        ;   Run1 = run(Explored, Found, Status)
        ),
        assign_try(Options, Var, Node, Job, Run1, Run)
    ).

assign_beaten(found(_, Cost), Bound) :- Bound >= Cost.

% Forward checking. Fails if it leaves Var no value.
assign_prune(Rule, Var, Node0, Node) :-
    Node0 = node(Domains, Queue, Bound),
    (   get_assoc(Var, Domains, Options), Options = [Least-_|_],
        assign_keep(Options, Rule, Var, Kept), Kept \== Options
    ->  Others is Bound - Least, assign_enter(Var-Kept, node(Domains, Queue, Others), Node)
    ;   Node = Node0
    ).

assign_keep([], _, _, []).
assign_keep([Option|Options], Rule, Var, Kept) :-
    Option = _-Value,
    ( assign_forbids(Rule, Var, Value) -> Kept = Rest ; Kept = [Option|Rest] ),
    assign_keep(Options, Rule, Var, Rest).

assign_forbids(same(Taken), _, Value) :- Value == Taken.
assign_forbids(clash(Other, Taken), Var, Value) :- assign_clash(Other, Taken, Var, Value).
