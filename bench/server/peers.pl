% SWI-Prolog serving the rulebook, with no key, store or certificate. Each prints its port, and serves until it is ended.

:- use_module(library(http/thread_httpd)).
:- use_module(library(http/http_dispatch)).
:- use_module(library(http/http_json)).
:- use_module(library(pengines)).
:- use_module(library(sandbox)).
:- use_module(pengine_sandbox:library(aggregate)).

% bare(+Rulebook): runs whatever goal is posted, with no sandbox.
bare(Rulebook) :-
    consult(Rulebook),
    serve(answer).

answer(Request) :-
    http_read_json_dict(Request, Body),
    term_string(Goal, Body.prolog),
    findall(Price, (Goal, arg(2, Goal, Price)), Prices),
    reply_json_dict(_{results: Prices}).

% pengines(+Rulebook): a sandboxed engine for each request, over rules that are loaded once.
pengines(Rulebook) :-
    consult(pengine_sandbox:Rulebook),
    set_setting(pengine_sandbox:slave_limit, -1),
    serve(http_dispatch).

serve(Handler) :-
    http_server(Handler, [port('127.0.0.1':Port), workers(32), silent(true)]),
    format("listening on http://127.0.0.1:~d~n", [Port]),
    flush_output,
    thread_get_message(never).
