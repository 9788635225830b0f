%% Battery: dialogue v1.0.0
%% Title: Dialogue
%% Requires: (nothing)
%% Tags: dialogue, npc
%% Description: The line that a character says, the choices offered, and where they lead.

battery_module(dialogue, '1.0.0', auto).

battery_export(dialogue, 'npc_says/4',
    'npc_says(NPC, Player, Topic, Line) — the first that applies of line_repeat, line_hostile, line_friendly and \
line; fails if the topic has none.').
battery_export(dialogue, 'player_choices/4',
    'player_choices(NPC, Player, Topic, Choices) — the choices for which the player has the gold and the items.').
battery_export(dialogue, 'choice_leads_to/3',
    'choice_leads_to(Topic, Choice, Next) — the topic that follows one of this topic''s choices.').
battery_export(dialogue, 'npc_remembers/3',
    'npc_remembers(NPC, Player, Topic) — they have discussed it.').
battery_export(dialogue, 'dialogue_complete/3',
    'dialogue_complete(NPC, Player, Topic) — every choice open to the player, if any, ends the dialogue.').

battery_input(dialogue, topic, attribute(line), atom, optional, 'What is said.').
battery_input(dialogue, topic, attribute(line_friendly), atom, optional, 'What is said.').
battery_input(dialogue, topic, attribute(line_hostile), atom, optional, 'What is said.').
battery_input(dialogue, topic, attribute(line_repeat), atom, optional, 'What is said.').
battery_input(dialogue, topic, relation(has_choice), ref(choice), optional, 'A reply, in the order offered.').
battery_input(dialogue, choice, attribute(leads_to), ref(topic), optional, 'The next topic.').
battery_input(dialogue, choice, attribute(ends_dialogue), bool, default(false), 'It ends the conversation.').
battery_input(dialogue, choice, attribute(requires_gold), number, default(0), 'The gold needed.').
battery_input(dialogue, choice, attribute(requires_item), atom, optional, 'Repeatable; all are needed.').
battery_input(dialogue, npc_player, relation(discussed), ref(topic), optional, 'On the subject <npc>_<player>.').
battery_input(dialogue, player, attribute(gold), number, default(0), 'Its gold.').
battery_input(dialogue, player, relation(has_item), atom, optional, 'An item held.').
battery_input(dialogue, npc, attribute(always_friendly), bool, default(false), 'Picks the line.').
battery_input(dialogue, npc, attribute(always_hostile), bool, default(false), 'Picks the line.').

npc_says(NPC, Player, Topic, Line) :-
    core_given([NPC, Player, Topic], npc_says/4),
    once(( dialogue_variant(NPC, Player, Topic, Variant), core_newest(Topic, Variant, Text) )),
    Line = Text.

dialogue_variant(NPC, Player, Topic, line_repeat) :- npc_remembers(NPC, Player, Topic).
dialogue_variant(NPC, _, _, line_hostile) :- core_newest(NPC, always_hostile, true).
dialogue_variant(NPC, _, _, line_friendly) :- core_newest(NPC, always_friendly, true).
dialogue_variant(_, _, _, line).

player_choices(_, Player, Topic, Choices) :-
    core_given([Player, Topic], player_choices/4),
    core_newest(Player, gold, 0, Gold),
    findall(Choice, ( core_related(Topic, has_choice, Choice), \+ dialogue_barred(Player, Gold, Choice) ), Choices).

dialogue_barred(_, Gold, Choice) :- core_newest(Choice, requires_gold, Price), Gold < Price.
dialogue_barred(Player, _, Choice) :-
    attribute(Choice, requires_item, Item),
    \+ relation(Player, has_item, Item).

choice_leads_to(Topic, Choice, Next) :-
    core_related(Topic, has_choice, Choice),
    core_newest(Choice, leads_to, Next).

npc_remembers(NPC, Player, Topic) :-
    core_key([NPC, Player], Key),
    core_related(Key, discussed, Topic).

dialogue_complete(NPC, Player, Topic) :-
    player_choices(NPC, Player, Topic, Choices),
    \+ ( member(Choice, Choices), \+ core_newest(Choice, ends_dialogue, true) ).
