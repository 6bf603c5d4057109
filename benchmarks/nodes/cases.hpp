#pragma once

// A case for each node and family of functions. node_queries.py asks the peers the same questions, for
// ./dev bench nodes and for the differential test.

#include "../contender.hpp"

namespace bench {

template <class T>
using opt = std::optional<T>;
using money = decimal<18, 2>;

struct Fact {
  std::int64_t Id;
  opt<std::int64_t> Key;
  int Small;
  opt<std::string> Region;
  opt<money> Amount;
  opt<double> Score;
  datetime Time;
};

/// More columns of the same rows.
struct Note {
  std::int64_t Id;
  opt<std::int64_t> Parent;
  opt<std::string> Name;
  std::string Json;
};

struct Dimension {
  opt<std::int64_t> Code;
  int Level;
  opt<std::string> Label;
};

template <class A>
struct one {
  A V;
};
template <class A, class B>
struct two {
  A K;
  B V;
};
template <class A, class B, class C>
struct three {
  A K;
  B V;
  C W;
};

class cases {
 public:
  explicit cases(contender& us)
      : us_(us),
        facts_(us.file("facts.parquet")),
        notes_(us.file("facts.parquet")),
        dimensions_(us.file("dims.parquet")) {}

  /// `build(facts, dimensions)` takes two inputs and gives a pipeline.
  template <class Out, class Build>
  void add_join(const std::string& name, Build build) {
    us_.add<Out>(name + "/table",
                 [this, build] { return build(input(*facts_.columns), input(*dimensions_.columns)); });
    us_.add<Out>(name + "/vector",
                 [this, build] { return build(input(*facts_.structs), input(*dimensions_.structs)); });
  }

  template <class Out, class Chain>
  void add(const std::string& name, const Chain& nodes) {
    add_over<Out>(facts_, name, nodes);
  }

  template <class Out, class Chain>
  void add_on_notes(const std::string& name, const Chain& nodes) {
    add_over<Out>(notes_, name, nodes);
  }

 private:
  template <class Out, class R, class Chain>
  void add_over(const dataset<R>& rows, const std::string& name, const Chain& nodes) {
    us_.add<Out>(name + "/table", [&rows, nodes] { return input(*rows.columns) | nodes; });
    us_.add<Out>(name + "/vector", [&rows, nodes] { return input(*rows.structs) | nodes; });
  }

  contender& us_;
  dataset<Fact> facts_;
  dataset<Note> notes_;
  dataset<Dimension> dimensions_;
};

void add_joins(cases& all);
void add_groups(cases& all);
void add_orders(cases& all);
void add_functions(cases& all);

}  // namespace bench
