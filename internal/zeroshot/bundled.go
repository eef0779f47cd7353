package zeroshot

import "slices"

// bundledClasses puts each class of the bundled model into words, and gives the Kinetics names that mean the same.
var bundledClasses = map[string]struct {
	words    string
	kinetics []string
}{
	"Basketball":        {"basketball", []string{"shooting basketball", "playing basketball"}},
	"Biking":            {"biking", []string{"riding a bike"}},
	"BodyWeightSquats":  {"body weight squats", []string{"squat"}},
	"Diving":            {"diving", []string{"springboard diving"}},
	"Drumming":          {"drumming", []string{"playing drums"}},
	"HandstandPushups":  {"handstand pushups", nil},
	"HandstandWalking":  {"handstand walking", nil},
	"JugglingBalls":     {"juggling balls", []string{"juggling balls"}},
	"JumpRope":          {"jump rope", []string{"skipping rope"}},
	"JumpingJack":       {"jumping jacks", nil},
	"Lunges":            {"lunges", []string{"lunge"}},
	"PullUps":           {"pull ups", []string{"pull ups"}},
	"Punch":             {"punch", []string{"punching person (boxing)"}},
	"PushUps":           {"push ups", []string{"push up"}},
	"SkyDiving":         {"sky diving", []string{"skydiving"}},
	"Surfing":           {"surfing", []string{"surfing water"}},
	"Swing":             {"swing", []string{"swinging on something"}},
	"TrampolineJumping": {"trampoline jumping", []string{"bouncing on trampoline"}},
	"WalkingWithDog":    {"walking with dog", []string{"walking the dog"}},
	"WallPushups":       {"wall pushups", nil},
}

// NamesOf returns the words for a class of the bundled model and any Kinetics names that mean the same, or nil for another class.
func NamesOf(class string) []string {
	c, listed := bundledClasses[class]
	if !listed {
		return nil
	}
	return slices.Compact(append([]string{c.words}, c.kinetics...))
}
