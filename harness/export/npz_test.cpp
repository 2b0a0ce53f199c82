#include "harness/testing/command_test.hpp"

// The files are read by NumPy itself.

namespace retick {
namespace {

class Npz : public CommandTest {
protected:
    /// Debian's NumPy is for Debian's Python, which need not be the first on PATH.
    void python(const std::string& script) const {
        write("test.py", "import json, zipfile\nimport numpy as np\n" + script);
        succeed("/usr/bin/python3 test.py");
    }
};

TEST_F(Npz, GridsAreIndexedByPlaceAndHoldTheKnownValues) {
    write("a.toml", small_flood() + "[[build]]\ndo = 'fill'\nbox = [[70, 33, 12], [70, 33, 12]]\nmaterial = 'stone'\n");
    succeed("retick export a.toml --tick 0 --out a.npz --json >a.json");
    python(R"(
assert zipfile.ZipFile('a.npz').testzip() is None
a = np.load('a.npz')
wall = np.zeros((72, 40, 16), bool)
wall[20:22, :, :10] = wall[70, 33, 12] = True
assert np.array_equal(a['terrain.material'] != 0, wall)
wet = a['water.volume'].reshape(72, 40, -1).sum(axis=2)
assert wet[0, 0] > 0 and (wet[:20] == wet[0, 0]).all() and not wet[20:].any()
assert (a['tick'], a['voxel'], a['probes.volume'], a['probes.ledger']) == (0, 0.05, 0.5, 0)
listed = json.load(open('a.json'))['files'][0]['arrays']
assert [(x['name'], np.dtype(x['dtype']), tuple(x['shape'])) for x in listed] == [(k, a[k].dtype, a[k].shape) for k in a]
)");
}

TEST_F(Npz, EveryColumnOfEveryKindOfFieldAgreesWithInspect) {
    write("a.toml", R"(ticks = 12
systems = ['water', 'bodies', 'fire', 'sky']
world.size = [37, 21, 19]
build = [{do = 'pour', box = [[0, 0, 0], [9, 20, 3]]},
         {do = 'fill', box = [[30, 15, 0], [36, 20, 18]], material = 'stone'},
         {do = 'body', box = [[20, 4, 9], [22, 5, 10]], material = 'stone'},
         {do = 'body', box = [[5, 9, 9], [6, 10, 10]], material = 'wood'}]
)");
    succeed("retick run a.toml --record a.rtk && retick export a.rtk --ticks 11:12 --out a.npz");
    succeed(
        "retick export a.toml --tick 12 --out b.npz && cmp a_000012.npz b.npz && retick inspect a.rtk --json >a.json");
    python(R"(
a = np.load('b.npz')
kinds = set()
for field in json.load(open('a.json'))['fields']:
    name, sums = field['name'], field['sum']
    columns = sums if isinstance(sums, dict) else {'': sums}
    keys = {(f'{name}.{column}' if len(columns) > 1 else name): total for column, total in columns.items()}
    for key, total in keys.items():
        assert np.isclose(a[key].sum(dtype=float), total, rtol=1e-12, atol=1e-8), (key, a[key].sum(), total)
    if field['records']:
        kinds.add(field['kind'])
    if field['kind'] == 'table':
        assert all(a[key].shape == (field['records'],) for key in keys), name
    if field['kind'] == 'blob':
        assert all(a[key].shape == a[name + '.blob'].shape for key in keys), name
assert len(kinds) == 5, kinds
)");
}

TEST_F(Npz, ProbesOverARunAreThoseOfTheCsvUnderNamesThatAreNoPaths) {
    write("a.toml", small_flood() + "[[probe]]\nname = '../\u6c34'\nof = 'water.level'\nat = [19, 30]\n");
    succeed("retick run a.toml --probes p.npz && retick run a.toml --probes p.csv");
    python(R"(
p = np.load('p.npz')
assert p.files == ['tick', 'probes.volume', 'probes.ledger', 'probes..._\u6c34'], p.files
table = np.loadtxt('p.csv', delimiter=',', skiprows=1, encoding='utf-8')
assert table.shape == (41, 4) and table[0, 3] > table[40, 3]
assert np.array_equal(np.column_stack([p[key] for key in p]), table)
)");
}

TEST_F(Npz, AFullDiskLeavesTheOldFile) {
    write("a.npz", "old");
    EXPECT_THAT(expect_exit(3, "ulimit -f 1; retick export flood.toml --tick 40 --out a.npz").err,
                testing::HasSubstr("cannot write"));
    EXPECT_EQ(read("a.npz"), "old");
    EXPECT_EQ(files(), "a.npz flood.toml");
}

}  // namespace
}  // namespace retick
