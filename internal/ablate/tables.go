package ablate

import (
	"fmt"
	"slices"

	"actionrec"
	"actionrec/classify"
	"actionrec/pooling"
	"actionrec/recipe"
)

// A Table has a row for each method.
type Table struct {
	Title   string   `json:"title"`
	Note    string   `json:"note"`
	Columns []string `json:"columns"`
	// PaperColumns head the paper's own figures, which are in percent.
	PaperColumns []string `json:"paper_columns,omitempty"`
	Rows         []Row    `json:"rows"`
}

// A Row has nil where a score does not apply, and 0 where the paper gives no figure.
type Row struct {
	Name   string    `json:"name"`
	Scores []*Score  `json:"scores"`
	Paper  []float64 `json:"paper,omitempty"`
}

func (t *Table) add(name string, paper []float64, scores ...*Score) {
	t.Rows = append(t.Rows, Row{name, scores, append(paper, make([]float64, len(t.PaperColumns)-len(paper))...)})
}

// paperLayers are one of the paper's first two tables: each layer alone, and with the best one.
type paperLayers struct {
	source string
	layers map[string][]float64
}

var (
	paperVGGLayers = paperLayers{"VGG-16, HMDB51", map[string][]float64{
		"pool5": {57.9, 63.79}, "fc6": {63.33}, "fc7": {56.14, 57.05}, "fc8": {52.35, 58.62}, "softmax": {41.04, 46.23},
	}}
	paperResNetLayers = paperLayers{"ResNet-152, UCF101", map[string][]float64{"pool5": {93.2}, "fc1000": {87.8, 89}}}
)

func (b *bench) network() string { return b.recipe.Streams[0].Network.Name }

func layersTable(b *bench, number int, paper paperLayers) *Table {
	if b == nil {
		return nil
	}
	first := b.allLayers()[0]
	t := &Table{
		Title: fmt.Sprintf("Table %d: layers of %s", number, b.network()), Note: "SVMP of frames and flow. The paper's figures are for " + paper.source + ".",
		Columns: []string{"Alone", "With " + first}, PaperColumns: []string{"Paper, alone", "Paper, combined"},
	}
	for _, layer := range b.allLayers() {
		var combined *Score
		if layer != first {
			combined = b.score(b.layers(pooling.SVMP, first, layer))
		}
		t.add(layer, paper.layers[layer], b.score(b.layers(pooling.SVMP, layer)), combined)
	}
	return t
}

const bothKinds = pooling.SVMP + "+" + pooling.NSVMP

func nonLinearTable(vgg, resnet *bench) *Table {
	t := &Table{
		Title: "Table 3: SVMP and NSVMP", Note: "The VGG gives its first two layers, and the ResNet its first. Algorithm 2 is tested with the class that the first round predicts.",
		PaperColumns: []string{"Paper, VGG-16, HMDB51", "Paper, VGG-16, UCF101", "Paper, ResNet-152, UCF101"},
	}
	benches := slices.DeleteFunc([]*bench{vgg, resnet}, func(b *bench) bool { return b == nil })
	for _, b := range benches {
		t.Columns = append(t.Columns, b.network())
	}
	for _, row := range []struct {
		name   string
		method pooling.Method
		refine bool
		paper  []float64
	}{
		{"SVMP", pooling.SVMP, false, []float64{63.79, 91.58, 92.2}},
		{"NSVMP", pooling.NSVMP, false, []float64{53.41, 79.11, 80.3}},
		{"SVMP + NSVMP", bothKinds, false, []float64{64.51, 92.2, 93.5}},
		{"SVMP, algorithm 2", pooling.SVMP, true, nil},
	} {
		var scores []*Score
		for _, b := range benches {
			recipe := b.main(row.method)
			if layers := b.allLayers(); b == vgg {
				recipe = b.layers(row.method, layers[:min(len(layers), 2)]...)
			}
			recipe.Classifier.Refine = row.refine
			scores = append(scores, b.score(recipe))
		}
		t.add(row.name, row.paper, scores...)
	}
	return t
}

var paperSets = []string{"Paper, HMDB51", "Paper, UCF101"}

func poolingTable(b *bench) *Table {
	t := &Table{
		Title: "Table 4: pooling", Columns: []string{b.network()}, PaperColumns: paperSets,
		Note: "No network is fine-tuned, so the scores that the first four rows pool come from an SVM on single samples.",
	}
	spatial, temporal := b.main(pooling.Scores), b.main(pooling.Scores)
	spatial.Streams, temporal.Streams = spatial.Streams[:1], temporal.Streams[1:]
	t.add("Spatial stream", []float64{47.06, 83.4}, b.score(spatial))
	t.add("Temporal stream", []float64{55.23, 87.2}, b.score(temporal))
	t.add("Two-stream, scores averaged", []float64{58.17, 91.8}, b.score(b.main(pooling.Scores)))
	t.add("Two-stream, scores fused by an SVM", []float64{59.8, 91.5}, b.score(b.main(pooling.ScoreFusion)))
	t.add("Mean pooling", nil, b.score(b.main(pooling.Mean)))
	t.add("Max pooling", nil, b.score(b.main(pooling.Max)))
	t.add("Rank pooling", nil, b.score(b.main(pooling.Rank)))
	t.add("SVMP", nil, b.score(b.main(pooling.SVMP)))
	t.add("SVMP + NSVMP", []float64{64.51, 93.5}, b.score(b.main(bothKinds)))
	return t
}

func (b *bench) motion(name string) actionrec.Recipe {
	return b.streams(func(s recipe.Stream) bool { return s.FileStem() == "motion."+name })
}

func trajectoriesTable(b *bench) *Table {
	t := &Table{
		Title: "Table 5: with dense trajectories", Columns: []string{b.network()}, PaperColumns: paperSets,
		Note: "IDT-FV is Fisher vectors of improved dense trajectories, with the shipped vocabulary.",
	}
	alone, fused := b.motion("trajectories"), b.main(bothKinds)
	fused.Streams = append(fused.Streams, alone.Streams...)
	t.add("IDT-FV", []float64{60.1, 85.32}, b.score(alone))
	t.add("SVMP + NSVMP", []float64{64.51, 93.5}, b.score(b.main(bothKinds)))
	t.add("SVMP + NSVMP + IDT-FV", []float64{70.6, 94.6}, b.score(fused))
	return t
}

func classifiersTable(b *bench) *Table {
	t := &Table{
		Title: "Classifiers", Columns: []string{"SVMP, linear", "SVMP, RBF", "Trajectory words, χ²"},
		Note: "Graphs have their default settings, and none is tuned. The last column is the graph-embedded SVM paper's setting for actions.",
	}
	add := func(name string, scheme classify.Scheme, graph classify.Graph) {
		var scores []*Score
		for column, recipe := range []actionrec.Recipe{b.main(pooling.SVMP), b.main(pooling.SVMP), b.motion("trajectory-words")} {
			recipe.Classifier.Scheme, recipe.Classifier.Graph, recipe.Classifier.RBF = scheme, graph, column == 1
			scores = append(scores, b.score(recipe))
		}
		t.add(name, nil, scores...)
	}
	add("One versus rest", classify.OneVersusRest, classify.Graph{})
	add("One versus one", classify.OneVersusOne, classify.Graph{})
	add("Joint", classify.Joint, classify.Graph{})
	for _, kind := range classify.GraphKinds() {
		add(fmt.Sprintf("Joint, %s graph", kind), classify.Joint, classify.DefaultGraph(kind))
	}
	return t
}
