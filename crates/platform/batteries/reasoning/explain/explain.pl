%% Battery: explain v1.0.0
%% Title: Explanations
%% Requires: (nothing)
%% Tags: proof, provenance, why
%% Description: The facts and the proof trees behind a conclusion. They come from explanation_of/2, so cuts and tables
%%   are followed and no effect fires.

battery_module(explain, '1.0.0', auto).

battery_export(explain, 'why/2',
    'why(Goal, Facts) — the stored facts that the first proof of Goal uses, each once, in order of use, those under \
findall/3 and its kin too. A part of the proof that is past the explainer''s bounds shows as cut_off(G).').
battery_export(explain, 'explain/2',
    'explain(Goal, Tree) — a tree for each proof, of node(rule(G), [Body]), node(conj, [A, B]), node(disj, [Taken]), \
node(ifthen, [If, Then]), node(else, [Else]) and leaf(G, Kind). Kind is base_fact, stored_fact, builtin, \
negation, repeated or cut_off. Goal must have finitely many answers if a second is asked for. After 200 proofs, \
an answer gets its first proof.').
battery_export(explain, 'expl_prove/2',
    'expl_prove(Goal, Proof) — the same as explain/2.').
battery_export(explain, 'expl_leaves/3',
    'expl_leaves(Proof, Earlier, Facts) — the facts at the leaves of a tree, last used first, put in front of \
Earlier.').
battery_export(explain, 'expl_base/1',
    'expl_base(Goal) — Goal is one of the typed facts.').
battery_export(explain, 'expl_builtin/1',
    'expl_builtin(Goal) — Goal calls a builtin.').

why(Goal, Facts) :-
    explain_steps(Goal, Steps),
    findall(Fact, explain_support(Steps, Fact), Used),
    core_unique(Used, Facts).

explain(Goal, Tree) :-
    (   explain_steps(Goal, Steps)
    ;   explain_steps(findall(Goal, explain_once_more(Goal), [_|Answers]), [aggregate(_, [_|Proofs])]),
        explain_later(Answers, Proofs, Goal, Steps)
    ),
    explain_tree(Goal, Steps, Tree).

expl_prove(Goal, Proof) :- explain(Goal, Proof).

expl_leaves(leaf(Goal, Kind), Earlier, Facts) :-
    ( memberchk(Kind, [base_fact, stored_fact]) -> Facts = [Goal|Earlier] ; Facts = Earlier ).
expl_leaves(node(_, Children), Earlier, Facts) :- core_foldl(expl_leaves, Children, Earlier, Facts).

expl_base(entity(_)).
expl_base(attribute(_, _, _)).
expl_base(relation(_, _, _)).
expl_base(metric(_, _, _)).
expl_base(tag(_, _)).

expl_builtin(Goal) :- callable(Goal), predicate_property(Goal, built_in).

% A verdict that rests on a goal which was not run is neither a yes nor a no.
explain_steps(Goal, Steps) :-
    explanation_of(Goal, explained(Verdict, Withheld)),
    (   Withheld = [Effect|_]
    ->  throw(error(permission_error(explain, effect, Effect), explain/2))
    ;   Verdict = proof(Steps)
    ).

% Makes each proof of any goal a single step.
explain_once_more(Goal) :- call(Goal).

explain_later([Answer|Answers], Proofs, Goal, Steps) :-
    (   (   Proofs = [rule(explain_once_more(Answer), _, Shown)|_]
        ->  Steps = Shown
        ;   explain_steps(Answer, Steps)
        ),
        Goal = Answer
    ;   core_drop(1, Proofs, Rest), explain_later(Answers, Rest, Goal, Steps)
    ).

explain_support(Steps, Fact) :-
    member(Step, Steps),
    (   Step = fact(Fact, _)
    ;   Step = cut_off(_), Fact = Step
    ;   ( Step = rule(_, _, Inner) ; Step = aggregate(_, Inner) ), explain_support(Inner, Fact)
    ).

% Steps are flat, so the body as written is laid over them. Where it hides its goals, as maplist/2 does,
% they are shown as a conjunction.
explain_tree(Body, Steps, Tree) :-
    (   copy_term(Body, Copy), explain_shape(Copy, Shaped, Steps, [])
    ->  Tree = Shaped
    ;   explain_conjunction(Steps, Tree)
    ).

explain_shape(Body, Tree, Steps, Rest) :-
    nonvar(Body),
    (   Body = (A, B)
    ->  Tree = node(conj, [Left, Right]), explain_shape(A, Left, Steps, More), explain_shape(B, Right, More, Rest)
    ;   Body = (If -> Then)
    ->  explain_shape((If, Then), node(conj, Both), Steps, Rest), Tree = node(ifthen, Both)
    ;   Body = (Either ; Or)
    ->  explain_branch(Either, Or, Tree, Steps, Rest)
    ;   ( Body == true ; Body == ! ; Body = (_ = _) )
    ->  ( Body = (X = Y) -> X = Y ; true ), Tree = leaf(Body, builtin), Rest = Steps
    ;   Steps = [Step|Rest], explain_goal(Step, Body), Tree = Node, explain_step(Step, Node)
    ).

explain_branch(Either, Or, Tree, Steps, Rest) :-
    (   nonvar(Either), Either = (If -> _)
    ->  (   Steps = [negation(Failed)|More], \+ Failed \= If
        ->  Tree = node(else, [Else]), explain_shape(Or, Else, More, Rest)
        ;   explain_shape(Either, Tree, Steps, Rest)
        )
    ;   Tree = node(disj, [Taken]),
        ( explain_shape(Either, Taken, Steps, Rest) ; explain_shape(Or, Taken, Steps, Rest) )
    ).

explain_goal(Step, Goal) :- arg(1, Step, Own), ( Step = negation(_) -> Goal = (\+ Own) ; Goal = Own ).

explain_conjunction([], leaf(true, builtin)).
explain_conjunction([Step|Steps], Tree) :-
    explain_step(Step, First),
    ( Steps == [] -> Tree = First ; Tree = node(conj, [First, Others]), explain_conjunction(Steps, Others) ).

explain_step(fact(Goal, _), Tree) :-
    ( expl_base(Goal) -> Tree = leaf(Goal, base_fact) ; Tree = node(rule(Goal), [leaf(Goal, stored_fact)]) ).
explain_step(rule(Goal, Clause, Steps), node(rule(Goal), [Tree])) :-
    copy_term(Clause, (Goal :- Body)),
    explain_tree(Body, Steps, Tree).
explain_step(negation(Goal), leaf(\+ Goal, negation)).
explain_step(builtin(Goal), leaf(Goal, builtin)).
explain_step(aggregate(Goal, _), leaf(Goal, builtin)).
explain_step(effect(Goal), leaf(Goal, builtin)).
explain_step(repeated(Goal), leaf(Goal, repeated)).
explain_step(cut_off(Goal), leaf(Goal, cut_off)).
