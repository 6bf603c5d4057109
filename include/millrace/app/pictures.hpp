#pragma once

// A job as Graphviz, as Mermaid, and as a page. Whatever comes from users or their data stays text.

#include <millrace/app/graph.hpp>

namespace millrace::detail {

/// For HTML, SVG, and the labels of Graphviz and Mermaid. `mark` starts a numeric entity.
inline std::string escaped(std::string_view raw, std::string_view mark = "&#") {
  std::string safe;
  for (const char letter : raw)
    safe += std::string_view("&<>\"'\\#`").find(letter) == std::string_view::npos
                ? std::string(1, letter)
                : fmt::format("{}{};", mark, int{letter});
  return safe;
}

inline std::string as_graphviz(const job_graph& graph) {
  std::string text = "digraph job {\n  node [shape=box, style=rounded];\n";
  for (std::size_t i = 0; i < graph.size(); ++i) {
    text += fmt::format("  n{} [label=<{}>];\n", i, escaped(graph[i].label));
    for (const std::size_t input : graph[i].inputs) text += fmt::format("  n{} -> n{};\n", input, i);
  }
  return text + "}\n";
}

inline std::string as_mermaid(const job_graph& graph) {
  std::string text = "flowchart TD\n";
  for (std::size_t i = 0; i < graph.size(); ++i) {
    std::string label = escaped(graph[i].label, "#");
    std::ranges::replace(label, '\n', ' ');
    text += fmt::format("  n{}[\"{}\"]\n", i, label);
    for (const std::size_t input : graph[i].inputs) text += fmt::format("  n{} --> n{}\n", input, i);
  }
  return text;
}

inline constexpr std::string_view page_style = R"(
:root { color-scheme: light dark; --ink: light-dark(#1c2733, #e4e9ef); --faint: light-dark(#5d6b7a, #9aa7b5);
  --paper: light-dark(#f6f8fa, #14191f); --card: light-dark(#fff, #1e252d); --line: light-dark(#c5ced8, #45515e);
  --loop: light-dark(#dcebfa, #1b3046); --accent: light-dark(#0b63c5, #6cb0ff); --warn: light-dark(#a34a00, #ffb066) }
body { margin: 0 auto; padding: 24px; max-width: 1240px; background: var(--paper); color: var(--ink); font: 15px/1.45 system-ui, sans-serif }
h1 { margin: 0; font-size: 24px } h2 { margin: 0; font-size: 18px; overflow-wrap: anywhere } p { margin: 4px 0 14px; color: var(--faint) }
h3 { margin: 16px 0 6px; font-size: 12px; letter-spacing: .06em; text-transform: uppercase; color: var(--faint) }
main { display: flex; flex-wrap: wrap; gap: 24px; align-items: flex-start } svg { max-width: 100%; height: auto }
aside { flex: 1 1 340px; min-width: 0; position: sticky; top: 16px }
section { display: none; scroll-margin-top: 40vh; padding: 18px; background: var(--card); border: 1px solid var(--line); border-radius: 10px }
section:target, aside:not(:has(:target)) .first { display: block } pre { margin: 0; overflow-x: auto; font-size: 13px }
.loop { fill: var(--loop) } .edge { fill: none; stroke: var(--faint); stroke-width: 1.5 } .node { fill: var(--card); stroke: var(--line) }
a:hover .node, a:focus .node { stroke: var(--accent); stroke-width: 2 } text { fill: var(--faint); font-size: 12px }
.name { fill: var(--ink); font-size: 14px; font-weight: 600 } .warn { fill: var(--warn); color: var(--warn) })";

/// The graph runs down the page. A node is under its main input, and the nodes of one loop share a band.
class report_page {
 public:
  report_page(const job_graph& graph, const run_report& report)
      : graph_(graph), report_(report), cells_(graph.size()) {
    auto line = report.nodes.begin();
    for (std::size_t i = 0; i < graph.size(); ++i) {
      // The report also has lines that are no nodes of the graph, and lacks a cache's second use.
      const auto found = std::ranges::find(line, report.nodes.end(), graph[i].label, &node_report::label);
      if (found != report.nodes.end()) cells_[i].ran = &*(line = found)++;
      place(i);
    }
    for (std::size_t i = graph.size(); i-- > 0;) {
      for (const std::size_t input : graph[i].inputs) {
        if (cells_[input].column != cells_[i].column && cells_[input].fed_last == i)
          lower(input, cells_[i].row - 1);
      }
    }
  }

  std::string html(std::string_view title, std::string_view description, const run_settings& settings) const {
    std::string panels;
    for (std::size_t i = 0; i < graph_.size(); ++i) panels += panel(i, settings);
    return fmt::format(
        R"(<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'"><title>{0}</title><style>{1}</style>
<h1>{0}</h1><p>{2} {3:.1f} ms on {4} thread{5}. The nodes in a band are fused into one loop; choose one for its columns and rows.</p>
<main>{6}<aside>{7}</aside></main></html>
)",
        escaped(title), page_style, escaped(description), report_.elapsed.count() * 1000, report_.threads,
        report_.threads == 1 ? "" : "s", svg(), panels);
  }

 private:
  static constexpr std::size_t column_step = 264;
  static constexpr std::size_t row_step = 96;
  static constexpr std::size_t box_width = 224;
  static constexpr std::size_t box_height = 62;
  static constexpr std::size_t margin = 12;

  struct cell {
    std::size_t column = 0;
    std::size_t row = 0;
    std::size_t loop = 0;  // the node that starts it
    std::size_t fed_last = no_column;
    const node_report* ran = nullptr;

    std::size_t x() const { return margin + column * column_step; }
    std::size_t y() const { return margin + row * row_step; }
  };

  void place(std::size_t i) {
    const graph_node& node = graph_[i];
    const bool continues = !node.inputs.empty() && cells_[node.inputs[0]].fed_last == no_column;
    cells_[i].column = continues ? cells_[node.inputs[0]].column : columns_++;
    cells_[i].loop = node.starts_loop() ? i : cells_[node.inputs[0]].loop;
    for (const std::size_t input : node.inputs) {
      cells_[i].row = std::max(cells_[i].row, cells_[input].row + 1);
      cells_[input].fed_last = i;
    }
  }

  /// Moves a side input down to what it feeds.
  void lower(std::size_t i, std::size_t row) {
    cells_[i].row = std::max(cells_[i].row, row);
    if (!graph_[i].inputs.empty() && cells_[graph_[i].inputs[0]].column == cells_[i].column)
      lower(graph_[i].inputs[0], row - 1);
  }

  static std::string shortened(std::string_view words, std::size_t most) {
    const std::string front = fmt::format("{:.{}}", words, most);
    return escaped(front) + (front.size() < words.size() ? "…" : "");
  }

  std::string counts(std::size_t i) const {
    const node_report* ran = cells_[i].ran;
    if (ran == nullptr) return "";
    const node_report* loop = cells_[cells_[i].loop].ran;
    const std::string time = loop == nullptr || loop->loop_time.count() == 0
                                 ? ""
                                 : fmt::format(" · loop {:.1f} ms", loop->loop_time.count() * 1000);
    return joined({with_commas(ran->rows_out), ran->rows_out == 1 ? " row" : " rows", time});
  }

  std::string svg() const {
    std::string bands;
    std::string edges;
    std::string nodes;
    std::size_t height = 0;
    for (std::size_t i = 0; i < graph_.size(); ++i) {
      const cell& here = cells_[i];
      height = std::max(height, here.y() + box_height + margin);
      const cell& above = graph_[i].starts_loop() || cells_[graph_[i].inputs[0]].column != here.column
                              ? here
                              : cells_[graph_[i].inputs[0]];
      bands +=
          fmt::format(R"(<rect class="loop" x="{}" y="{}" width="{}" height="{}" rx="14"/>)", here.x() - 10,
                      above.y() - 10, box_width + 20, here.y() - above.y() + box_height + 20);
      for (const std::size_t input : graph_[i].inputs) {
        const cell& from = cells_[input];
        const std::size_t x = here.x() + (from.column > here.column ? box_width - 32 : box_width / 2);
        edges +=
            fmt::format(R"(<path class="edge" d="M{0} {1}V{2}C{0} {3} {4} {5} {4} {6}m-4 -6l4 6l4 -6"/>)",
                        from.x() + box_width / 2, from.y() + box_height, here.y() - 34, here.y() - 6, x,
                        here.y() - 34, here.y());
      }
      const std::string warning = here.ran != nullptr && here.ran->unmatched > 0
                                      ? with_commas(here.ran->unmatched) + " unmatched"
                                      : "";
      nodes += fmt::format(
          R"x(<a href="#n{}"><g transform="translate({} {})"><rect class="node" width="{}" height="{}" rx="8"/><text class="name" x="12" y="20">{}</text>)x"
          R"(<text x="12" y="38">{}</text><text class="warn" x="12" y="54">{}</text></g></a>)",
          i, here.x(), here.y(), box_width, box_height, shortened(graph_[i].label, 23), counts(i), warning);
    }
    const std::size_t width = (columns_ - 1) * column_step + box_width + 2 * margin;
    return fmt::format(
        R"(<svg width="{0}" viewBox="0 0 {0} {1}" aria-label="The job's nodes">{2}{3}{4}</svg>)", width,
        height, bands, edges, nodes);
  }

  std::string panel(std::size_t i, const run_settings& settings) const {
    const graph_node& node = graph_[i];
    const node_report* ran = cells_[i].ran;
    std::vector<std::string> schema;
    for (std::size_t c = 0; c < node.columns.size(); ++c) {
      const data_type& type = node.columns[c].type;
      schema.insert(schema.end(), {std::string(spelling_in(node.columns, c).view()),
                                   std::string(name_of(type).view()), type.nullable ? "yes" : "no"});
    }
    constexpr column headings[] = {{"name"}, {"type"}, {"nullable"}};
    return fmt::format(
        R"(<section id="n{}"{}><h2>{}</h2><p>{}</p><p class="warn">{}</p><h3>Columns</h3><pre>{}</pre><h3>First rows</h3><pre>{}</pre></section>)",
        i, i + 1 == graph_.size() ? R"( class="first")" : "", escaped(node.label), counts(i),
        ran == nullptr ? "" : escaped(notes_of(*ran)), escaped(format_grid(headings, schema)),
        escaped(first_rows(i, settings)));
  }

  /// They have all of the node's columns, so they may meet an error that the job does not.
  std::string first_rows(std::size_t i, const run_settings& settings) const try {
    if (graph_[i].role == "ends") return first_rows(graph_[i].inputs[0], settings);
    return graph_[i].first_rows ? graph_[i].first_rows(settings) : "Rows are not shown within a branch.";
  } catch (const error& cause) {
    return cause.what();
  }

  const job_graph& graph_;
  const run_report& report_;
  std::vector<cell> cells_;
  std::size_t columns_ = 0;
};

}  // namespace millrace::detail
