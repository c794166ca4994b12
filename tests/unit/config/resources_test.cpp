#include "config/site.h"

namespace sluice::config {
namespace {

class Resources : public Site {
 protected:
  // "layer:count:nodes" for each.
  std::string layers(std::string_view yaml) const {
    write("resources.yaml", yaml);
    const auto config = accept(kSmallCluster);
    std::vector<std::string> rows;
    for (const auto& layer : config.licenses.at(0).layers) {
      rows.push_back(format("{}:{}:{}", layer.name, layer.count, fold_nodes(config, layer.nodes)));
    }
    return join(rows, " ");
  }
};

TEST_F(Resources, LicensesHaveCounts) {
  const auto licenses = accept(format("Licenses=a,b@srv:4,a:2\n{}", kSmallCluster)).licenses;
  ASSERT_EQ(licenses.size(), 2);
  EXPECT_EQ(licenses[0].layers.at(0).count, 3);
  EXPECT_EQ(licenses[1].name, "b@srv");
  EXPECT_NE(problems("Licenses=a:many").find("name[:count]"), std::string::npos);
}

TEST_F(Resources, LayersNestByNodesOrByParent) {
  EXPECT_EQ(layers("- {resource: p, mode: MODE_3, layers: [{nodes: ['n[1-4]'], count: 9},\n"
                   "    {nodes: [n1, n2], count: 5, base: [{name: fan, value: 2}]}]}"),
            "n[1-4]:7:n[1-4] n[1-2]:3:n[1-2]");
  EXPECT_EQ(layers("- {resource: p, mode: MODE_3, layers: [{layer_name: a, parent_name: b, nodes: n3, count: 5,\n"
                   "    base: [{name: fan, value: 2}]}, {layer_name: b, count: 9}]}"),
            "a:3:n3 b:7:n3");
}

TEST_F(Resources, FaultsAreNamedWithTheirLine) {
  for (const auto& [yaml, expected] : std::vector<std::pair<std::string, std::string>>{
           {"\n- resource: [p", "resources.yaml:3: error"},
           {"resource: p", "a list of resources"},
           {"- {resource: cad, mode: MODE_1}", "already a license"},
           {"- {resource: p, mode: MODE_4}", "MODE_1, MODE_2 or MODE_3"},
           {"- {resource: p, mode: MODE_1,\n  layer: []}", "resources.yaml:2: error: a resource has no key layer"},
           {"- {resource: p, mode: MODE_1, layers: [{nodes: n9}]}", "n9"},
           {"- {resource: p, mode: MODE_1, layers: [{nodes: n1, count: x}]}", "count must be"},
           {"- {resource: p, mode: MODE_1, plugin: {}, layers: [{nodes: n1}]}", "plugins"},
           {"- {resource: p, mode: MODE_3, layers: [{nodes: 'n[1-2]'}, {nodes: 'n[2-3]'}]}", "must form a tree"},
           {"- {resource: p, mode: MODE_3, layers: [{layer_name: a, parent_name: a}]}", "circle"},
           {"- &a [x]\n- *a", "aliases"},
           {std::string(100, '['), "nest at most"}}) {
    write("resources.yaml", yaml);
    const auto found = problems("Licenses=cad");
    EXPECT_NE(found.find(expected), std::string::npos) << yaml << "\n" << found;
  }
}

}  // namespace
}  // namespace sluice::config
