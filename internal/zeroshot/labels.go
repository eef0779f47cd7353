package zeroshot

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gomlx/go-huggingface/tokenizers/hftokenizer"
	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"actionrec/learn"
	"actionrec/models"
)

// MaxLabels is fourteen times the classes of Kinetics-700.
const MaxLabels = 10_000

// maxLabelBytes is far more than the text network takes, and spares the tokenizer a whole book.
const maxLabelBytes = 4096

// Kinetics400 returns the names of the classes that X-CLIP was trained on (Kay et al., 2017).
func Kinetics400() []string { return strings.Split(strings.TrimSpace(models.Kinetics400), "\n") }

// asRead returns a label as the text network reads it, which ignores case and spacing.
func asRead(label string) string {
	return strings.Join(strings.Fields(cases.Lower(language.Und, cases.HandleFinalSigma(false)).String(norm.NFC.String(label))), " ")
}

// CheckLabels reports a list that is empty or too long, or a label that is empty or repeated.
func CheckLabels(labels []string) error {
	if err := labelsFault(labels); err != nil {
		return learn.LabelError{Err: err}
	}
	return nil
}

func labelsFault(labels []string) error {
	if len(labels) == 0 || len(labels) > MaxLabels {
		return fmt.Errorf("there are %d labels, and there must be 1 to %d", len(labels), MaxLabels)
	}
	met := map[string]bool{}
	for i, label := range labels {
		if err := textFault(label, i+1); err != nil {
			return err
		}
		switch read := asRead(label); {
		case label == learn.Unknown:
			return fmt.Errorf("label %q is the answer where none fits, so it cannot be one of them", label)
		case met[read]:
			return fmt.Errorf("label %q is repeated; letter case and spacing make no difference", label)
		default:
			met[read] = true
		}
	}
	return nil
}

// textFault reports a text that the network cannot read.
func textFault(label string, number int) error {
	switch {
	case len(label) > maxLabelBytes:
		return errLongLabel(label)
	case !utf8.ValidString(label):
		return fmt.Errorf("label %d, %q, is not UTF-8 text", number, label)
	case asRead(label) == "":
		return fmt.Errorf("label %d is empty", number)
	}
	return nil
}

func errLongLabel(label string) error {
	return fmt.Errorf("label %.40q... is too long: the text network takes %d tokens, which is about 60 words", label, models.XCLIPTokens-2)
}

// tokenise returns each label's token numbers, between the two that begin and end every text.
func tokenise(ctx context.Context, store models.Store, labels []string) (all [][]int, err error) {
	file, err := store.Tokenizer(ctx)
	if err != nil {
		return nil, err
	}
	tokenizer, err := hftokenizer.NewFromContent(nil, file)
	if err != nil {
		return nil, err
	}
	for _, label := range labels {
		tokens := tokenizer.Encode(asRead(label))
		if len(tokens) > models.XCLIPTokens {
			return nil, learn.LabelError{Err: errLongLabel(label)}
		}
		// The network reads a text at its first end mark, which a label could spell out.
		all = append(all, tokens[:1+slices.Index(tokens, tokens[len(tokens)-1])])
	}
	return all, nil
}
