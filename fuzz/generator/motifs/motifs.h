#pragma once
// Motifs: the arrangements that a part of a kernel follows. Chance alone seldom gives a nest in which just
// one dependence stands in a step's way, and only there does a wrong check show. So a motif lays out the
// accesses that matter, near the edge of what is legal, and fills in the rest with values that read only
// inputs.

#include <nestsmith/fuzz/generator/generator.h>

namespace nestsmith::generator {

// Follows one of the motifs that are allowed.
Block draw_part(Generator& g, Dice at);

Block dependence_nest(Generator& g, Dice at);
Block adjacent_loops(Generator& g, Dice at);
Block pipeline(Generator& g, Dice at);
Block scratch_nest(Generator& g, Dice at);
Block accumulator_nest(Generator& g, Dice at);
Block identity_nest(Generator& g, Dice at);
Block reload_nest(Generator& g, Dice at);
Block invariant_nest(Generator& g, Dice at);
Block feedback_nest(Generator& g, Dice at);
Block call_loop(Generator& g, Dice at);
Block pressure_loop(Generator& g, Dice at);
Block long_loop(Generator& g, Dice at);

// The pieces that they share.

// As many as the kernel has axes, up to `most`.
size_t usual_depth(const Generator& g, size_t most);
// A small value.
Expr filler(Generator& g, Dice at, Type type);
// A cell of an output that belongs to this iteration alone, so that what is stored there shows.
Cell result_cell(Generator& g, uint64_t variant);
// One of two cells, drawn from the same Dice, that meet in some iterations or just fail to.
Cell linked_cell(Generator& g, Dice at, Array& array, bool second);
// Statements through which `source` decides what `cell` gets: as an operand, or by way of a `let`, a test, a
// subscript, a bound or a call.
Block flow_into(Generator& g, Dice at, const Cell& cell, const Expr& source);
// Large enough to overflow a narrow cell.
Expr scaled_for(const Cell& cell, const Expr& value);
// A plain or compound store of a filler.
Stmt write_to(Generator& g, Dice at, const Cell& cell);
// The body, under a guard at that percentage of places.
Block perhaps_guarded(Generator& g, Dice at, uint64_t percent, const Body& body);

}  // namespace nestsmith::generator
