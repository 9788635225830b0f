% The call_tool family. The host decides, sends and records every call, and answers a question with
% done(Result, Meta), with kept(Result, Meta) where the result may be used again, or with a query to run here.

% call_tool(+Tool, +Arguments, -Result): Result is the tool's reply as sorted pairs, or error(Kind, Message).
call_tool(Tool, Arguments, Result) :- call_tool(Tool, Arguments, Result, _).

% call_tool(+Tool, +Arguments, -Result, -Meta): as call_tool/3, with the envelope.
call_tool(Tool, Arguments, Result, Meta) :- tool_request(call_tool(Tool, Arguments), Result, Meta).

% call_ns(+Cell, +Goal, -Solutions): for each answer in another cell, the values of Goal's variables.
call_ns(Cell, Goal, Solutions) :- call_ns(Cell, Goal, Solutions, inf).

% call_ns(+Cell, +Goal, -Solutions, +Limit): at most Limit of them.
call_ns(Cell, Goal, Solutions, Limit) :- tool_request(call_ns(Cell, Goal, Limit), Solutions, _).

% call_tool_into(+Tool, +Arguments, +Cell, -Receipt): stores the tool's records in another cell, as entities.
call_tool_into(Tool, Arguments, Cell, Receipt) :- tool_request(call_tool_into(Tool, Arguments, Cell), Receipt, _).

% call_tool_cached(+Tool, +Arguments, -Result): as call_tool/3, but a repeat is not sent.
call_tool_cached(Tool, Arguments, Result) :- call_tool_cached(Tool, Arguments, Result, _).

% call_tool_cached(+Tool, +Arguments, -Result, -Meta): as call_tool/4, but a repeat is not sent, and is free.
call_tool_cached(Tool, Arguments, Result, Meta) :-
    '$shape_hash'(Arguments, Hash),
    Slot is (Hash /\ 1023) + 1,
    (   nb_current('$tool cache', Cache), arg(Slot, Cache, Entries), tool_kept(Entries, Tool, Arguments, Kept)
    ->  Kept = done(Result, Meta)
    ;   tool_answer(call_tool_cached(Tool, Arguments), Answer),
        tool_keep(Answer, Slot, Tool, Arguments, Done),
        Done = done(Result, Meta)
    ).

% The host's cache outlasts the request. This one spares the request a trip to the host for each repeat.
tool_kept(Entries, Tool, Arguments, Kept) :-
    nonvar(Entries),
    Entries = entry(Name, Given, Done, Older),
    (   Name == Tool, Given == Arguments -> Kept = Done ; tool_kept(Older, Tool, Arguments, Kept) ).

tool_keep(done(Result, Meta), _, _, _, done(Result, Meta)).
tool_keep(kept(Result, Meta), Slot, Tool, Arguments, done(Result, Meta)) :-
    (   nb_current('$tool cache', _) -> true ; functor(Empty, slots, 1024), nb_setval('$tool cache', Empty) ),
    nb_getval('$tool cache', Cache),
    arg(Slot, Cache, Older),
    Meta = [Reference, _, Receipt],
    nb_setarg(Slot, Cache, entry(Tool, Arguments, done(Result, [Reference, credits-0, Receipt]), Older)).

tool_request(Question, Result, Meta) :- tool_answer(Question, Answer), Answer = done(Result, Meta).

tool_answer(Question, Answer) :-
    (   acyclic_term(Question) -> '$ask'(Question, First)
    ;   functor(Question, Name, _),
        '$ask'(call_failed(Name, thrown(error(representation_error(acyclic_term), _))), First)
    ),
    (   First = inline(Row, Goal, Limit) -> tool_inline(Row, Goal, Limit, Answer) ; Answer = First ).

% A query of this same cell sees the proof's writes. One answer past the limit tells whether there are more.
tool_inline(Row, Goal, Limit, Answer) :-
    (   nb_current('$inline depth', Depth) -> true ; Depth = 0 ),
    (   Depth >= 8 -> '$ask'(call_failed('logic.query', too_deep), Answer)
    ;   Deeper is Depth+1,
        Sought is Limit+1,
        catch(findall(Row, limit(Sought, ( b_setval('$inline depth', Deeper), Goal )), Found), Ball, true),
        (   nonvar(Ball) -> '$ask'(call_failed('logic.query', thrown(Ball)), Answer)
        ;   (   length(Found, Count), Count > Limit
            ->  length(Rows, Limit), append(Rows, _, Found), Complete = false
            ;   Rows = Found, Complete = true
            ),
            Answer = done([complete-Complete, results-Rows], [credits-0])
        )
    ).
