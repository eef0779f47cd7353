package dataset

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"actionrec/internal/testclip"
	"actionrec/video"
)

// steady stands for videos of a constant rate that last 20 minutes.
func steady(rate float64) Options {
	return Options{FrameRate: 25, FrameTimes: func(source video.Source) ([]float64, error) {
		rate := rate
		if !isVideo(source.Path) {
			rate = source.FrameRate
		}
		times := make([]float64, int(1200*rate))
		for i := range times {
			times[i] = float64(i) / rate
		}
		return times, nil
	}}
}

func refuse(t *testing.T, text, want string) {
	t.Helper()
	if set, err := Read([]string{put(t, "list.csv", text)}, steady(25)); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%q: got %q, %v; want %q", text, describe(set), err, want)
	}
}

func TestHeadingsOfTimes(t *testing.T) {
	touch(t, "a.mp4")
	for cells, headers := range map[string][]string{
		"3,9": {"start,stop", "BEGIN,FINISH", "onset,offset", "from,to", "In,Out", "in point,out point", "Start (s),Stop (s)", "t_start,t_end",
			"tstart,tstop", "startTime,endTime", "time_start,time_end", "start [sec],end [sec]", "Start/s,End/s", "clip_start_sec,clip_end_sec",
			"Start time in seconds,End time in seconds", "Begin Time - ss.msec,End Time - ss.msec", "start (s),end",
			"Mark In,Mark Out", "trim_in,trim_out", "cue_in,cue_out"},
		",,3,9":                   {"start,end,start_time,end_time", "start,end,in,out"},
		"3,,6":                    {"start,end,duration"},
		"3,6":                     {"start,duration", "Onset (s),Length (s)", "begin,dur"},
		"3000,9000":               {"Start (ms),End (ms)", "start_ms,stop_ms", "STARTMS,ENDMS", "from (milliseconds),to (milliseconds)", "in_ms,out_ms", "start in ms,end in ms"},
		"3,6000":                  {"start_s,duration_ms"},
		"0.05,0.15":               {"start (min),end (min)"},
		"0:03,0:09":               {"Start (mm:ss),End (mm:ss)", "start_timestamp,stop_timestamp", "start (min),end", "Begin Time - hh:mm:ss.ms,End Time - hh:mm:ss.ms"},
		"150,450":                 {"start_frame,end_frame", "Frame start,Frame stop", "first frame,last frame", "startframe,endframe", "start_frame_idx,end_frame_idx"},
		"150,300":                 {"start (frames),duration (frames)"},
		"3,300":                   {"start_sec,length_frames"},
		"00:00:03:00,00:00:09:00": {"TC In,TC Out", "Source In,Source Out", "start timecode,end timecode", "start,end"},
		"3,9,1,2":                 {"start,end,start_frame,end_frame", "start,end,begin,stop", "start,end,duration,timestamp", "onset,offset,start_ms,end_ms"},
		"3 s,9000ms":              {"start,stop"},
		"1,2,3,9":                 {"start_time,end_time,start,end", "clip_start,clip_end,start_time,end_time"},
		"30,90,10":                {"start_frame,end_frame,fps"},
		"150,450,49.95":           {"start_frame,end_frame,fps"},
	} {
		for _, header := range headers {
			t.Run(header, func(t *testing.T) {
				expect(t, []string{put(t, "list.csv", "path,label,"+header+"\na.mp4,x,"+cells)}, steady(50), "a.mp4@3-9|x|")
			})
		}
	}
}

func TestOtherColumns(t *testing.T) {
	touch(t, "a.mp4", "b.mp4", "recording/1.jpg")
	for text, want := range map[string]string{
		"Media file,Behaviour,Subject\na.mp4,x,Ann\nb.mp4,y,Bo":                                                               "a.mp4|x|ann b.mp4|y|bo",
		"clip,Activity,subject\na.mp4,x,Ann\nb.mp4,y,ann":                                                                     "a.mp4|x| b.mp4|y|",
		"clip,label,subject,session\na.mp4,x,No focal subject,1\nb.mp4,y,Ann,2":                                               "a.mp4|x|1 b.mp4|y|2",
		"file,label,group,subject\na.mp4,x,g,1\nb.mp4,y,g,2":                                                                  "a.mp4|x|g b.mp4|y|g",
		"video,path,class,label,class_id\n1,a.mp4,c,x,7":                                                                      "a.mp4|x|",
		"Video labels\n\nMedia file(s),,\nvideo,category,behavior\na.mp4,c,x":                                                 "a.mp4|x|",
		"path,duration,length,frames,num_frames,fps,width\na.mp4,9,9,225,225,25,9":                                            "a.mp4||",
		"path,date,timestamp,created,from\na.mp4,1/2/26,2026-01-02 10:00,1767348000,TV":                                       "a.mp4||",
		"video,full path\nfirst,a.mp4":                                                                                        "a.mp4||",
		"file,source file\na.mp4,b.mp4":                                                                                       "a.mp4||",
		"path;start;stop\na.mp4;0,500;4,000":                                                                                  "a.mp4@0.5-4||",
		"path,timestamp\na.mp4,1767348000":                                                                                    "a.mp4||",
		"path,start,score,video_id\na.mp4,2,0.9,7":                                                                            "a.mp4@2-0||",
		"id,path,label\n1,a.mp4,x\n2,a.mp4,x":                                                                                 "a.mp4|x|",
		"path,label\na.mp4,\"sit, slowly\"\nb.mp4,100 m sprint":                                                               "a.mp4|sit, slowly| b.mp4|100 m sprint|",
		"path,width,height,id,score,w,h\na.mp4,240,320,1,5,240,320":                                                           "a.mp4||",
		"path,camera,take,light_lux\na.mp4,1,2,300\nb.mp4,2,1,400":                                                            "a.mp4|| b.mp4||",
		"path,duration,recorded,aspect\na.mp4,0:00:09,10:30,16:9":                                                             "a.mp4||",
		"path,label,class,group,subject\na.mp4,,x,,1\nb.mp4,,y,,2":                                                            "a.mp4|x|1 b.mp4|y|2",
		"path,start,end,duration\na.mp4,1,3,2\nb.mp4,1,,4":                                                                    "a.mp4@1-3|| b.mp4@1-5||",
		"path,start,end,duration\na.mp4,1,3,60\nb.mp4,1,,60":                                                                  "a.mp4@1-3|| b.mp4@1-0||",
		"path,start,end,duration\na.mp4,,,60":                                                                                 "a.mp4||",
		"path,label,group,start,end\na.mp4,,,1,2\na.mp4,x,g,1,2\na.mp4,,,1,2":                                                 "a.mp4@1-2|x|g",
		"path,label,predicted,probability,rank,group,start,end,split\na.mp4,1,1,0.5,1,,,,split 1\na.mp4,1,2,0.5,2,,,,split 2": "a.mp4|1|",
		"recording\na.mp4": "recording|| a.mp4||",
		"path,start_frame,end_frame,fps\nrecording,10,20,10":                                                                      "recording@1-2||",
		"path,label,predicted,probability,rank,group,start,end,split\na.mp4,x,y,0.5,2,,0,,split 1\na.mp4,y,y,0.5,1,g,1,2,split 2": "a.mp4|x| a.mp4@1-2|y|g",
	} {
		set, err := Read([]string{put(t, "list.csv", text)}, steady(25))
		if got := strings.Join(describe(set), " "); err != nil || got != want {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
	set := expect(t, []string{put(t, "list.csv", "path,colour,empty\na.mp4,red,")}, Options{}, "a.mp4||")
	if want := `list.csv: not using these columns: "colour".`; !slices.Equal(set.Notes, []string{want}) {
		t.Error(set.Notes)
	}
	forced := steady(25)
	forced.FrameRate, forced.ForceFrameRate = 5, true
	expect(t, []string{put(t, "list.csv", "path,start_frame,end_frame,fps\nrecording,10,20,10")}, forced, "recording@2-4||")
}

func TestTimesThatAreNotUnderstoodAreNamed(t *testing.T) {
	touch(t, "a.mp4", "b.mp4")
	for text, want := range map[string]string{
		"path,time\na.mp4,3":                                                       `"time" looks like a time`,
		"path,timestamp\na.mp4,0:03":                                               `"timestamp" looks like a time`,
		"path,t0,t1\na.mp4,3,9":                                                    `"t0" looks like a time`,
		"path,frames\na.mp4,3-9":                                                   `"frames" looks like a time`,
		"path,segment\na.mp4,\"[3, 9]\"":                                           `"segment" looks like a time`,
		"path,Start (ticks),End (ticks)\na.mp4,3,9":                                `"Start (ticks)" looks like a time`,
		"path,start (hh:mm),end (hh:mm)\na.mp4,0:3,0:9":                            `"start (hh:mm)" looks like a time`,
		"path,offset,duration\na.mp4,3,6":                                          `"offset" looks like a time`,
		"path,start,bis\na.mp4,3,9":                                                `"start" has no end to go with it, and column "bis"`,
		"path,von,end\na.mp4,3,9":                                                  `"end" has no start to go with it, and column "von"`,
		"path,start\na.mp4,0\na.mp4,4":                                             `line 3: column "start" gives this video several stretches`,
		"path,von\na.mp4,0\na.mp4,4":                                               `line 3: column "von" tells the rows`,
		"path,von,bis\na.mp4,0,4\nb.mp4,4,8":                                       `"von" and "bis" look like a start and an end`,
		"path,start,end,von,bis\na.mp4,,,0,4":                                      `"von" and "bis" look like`,
		"path,sframe,eframe\na.mp4,10,40":                                          `"sframe" and "eframe" look like`,
		"path,st,et\na.mp4,0.1,0.4":                                                `"st" and "et" look like`,
		"path,first_index,last_index\na.mp4,10,40":                                 `"first_index" and "last_index" look like`,
		"path,开始时间,结束时间\na.mp4,1,4":                                                `"开始时间" and "结束时间" look like`,
		"path,Anfang,Ende\na.mp4,00:00:00.100,00:00:00.400":                        `"Anfang" looks like a time`,
		"path,wann\na.mp4,0:01-0:04":                                               `"wann" looks like a time`,
		"path,start_frame,length\na.mp4,3,9":                                       `"length" has no unit`,
		"path,start,end,unit\na.mp4,3,9,ms":                                        `"unit" gives units`,
		"path,clip start,action start,end\na.mp4,1,2,9":                            `two columns give the start, "clip start" and "action start"`,
		"path,start_ms,end_ms\na.mp4,0,4.000":                                      `"4.000" could be`,
		"path,start_frame,end_frame\na.mp4,0,4.5":                                  "not a whole number of frames",
		"path,start_frame,end_frame\na.mp4,0,0:04":                                 "write a number of frames",
		"path,start_frame,end_frame\na.mp4,50,25":                                  "line 2: its end, 1 s, is not after",
		"path,start_min,start_sec,end_min,end_sec\na.mp4,1,3,1,9":                  "two parts of one time",
		"path,start,stop\na.mp4,3,3":                                               "no length",
		"path,in,out\na.mp4,00:00:00:00,00:00:01:29":                               "frame 29 of a second",
		"Observation id,Media file,Start (s),Stop (s)\n1,a.mp4,0,1\n1,b.mp4,70,71": "one observation several videos",
	} {
		refuse(t, text, want)
	}
}

func TestBORISExportsAreNotMisread(t *testing.T) {
	for name, want := range map[string]string{"boris-tabular.csv": `line 19: column "Time"`, "boris-aggregated.tsv": "line 8: column \"Observation id\""} {
		if _, err := Read([]string{testclip.Data(t, "annotations/"+name)}, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// The frame numbers are those of SMPTE 12M: a drop-frame count skips two numbers a minute, except in every tenth.
func TestTimecodesAt2997(t *testing.T) {
	touch(t, "a.mp4")
	for code, frame := range map[string]float64{"00:01:00:00": 1800, "00:00:59;29": 1799, "00:01:00;02": 1800, "00:10:00;00": 17982} {
		set, err := Read([]string{put(t, "list.csv", "path,start\na.mp4,"+code)}, steady(30000.0/1001))
		if err != nil || math.Abs(set.Clips[0].Start-frame*1001/30000) > 1e-6 {
			t.Errorf("%s: %v, %v", code, set.Clips, err)
		}
	}
}

func TestFramesFollowEachVideosOwnTimes(t *testing.T) {
	touch(t, "a.mp4", "bad.mp4", "whole.mp4")
	var opened []string
	options := Options{FrameTimes: func(source video.Source) ([]float64, error) {
		if opened = append(opened, source.Path); source.Path == "bad.mp4" {
			return nil, video.ErrDamaged
		}
		return []float64{0, 0.1, 0.2, 1, 2.5, 2.6}, nil
	}}
	list := put(t, "list.csv", "path,start_frame,end_frame\na.mp4,0,3\nbad.mp4,0,3\na.mp4,3,5\nbad.mp4,3,5\nwhole.mp4,,")
	set := expect(t, []string{list}, options, "a.mp4@0-1||", "a.mp4@1-2.6||", "whole.mp4||")
	if !slices.Equal(opened, []string{"a.mp4", "bad.mp4"}) || len(set.Unreadable) != 1 || !errors.Is(set.Unreadable[0], video.ErrDamaged) {
		t.Error(opened, set.Unreadable)
	}
}

func TestAListsOwnLabelsWin(t *testing.T) {
	const clip = "Push/v_Push_g01_c01.avi"
	touch(t, clip)
	for name, want := range map[string]string{"mine.txt": "7", "trainlist01.txt": "Push"} {
		expect(t, []string{put(t, name, clip+" 7")}, Options{}, fmt.Sprintf("%s|%s|g01", clip, want))
	}
}

func TestSeveralLabelsAreRefused(t *testing.T) {
	touch(t, "a.mp4", "b.mp4", "c.mp4", "f/1.jpg")
	for _, text := range []string{
		"a.mp4 1 3 5", "a.mp4 0 4.5 jump", "a.mp4 jump 0 4", "path,label\na.mp4,1 3", "path,label\na.mp4,jump;run", "path,label\na.mp4,jump | run",
		"path,labels\na.mp4,\"['jump', 'run']\"", "path,label\na.mp4,\"jump, run\"\nb.mp4,jump\nc.mp4,run",
		"a.mp4 c001 c003 c005", "a.mp4 [1 3 5]", "a.mp4 ['jump' 'run']", "a.mp4 jump 0:00-0:04", "a.mp4 0.1-0.4 jump", "a.mp4 jump 0-4s",
		"path,labels\na.mp4,\"jump,run\"", "a.mp4 jump；run", "a.mp4 jump，run\nb.mp4 jump\nc.mp4 run", "a.mp4 high jump run\nb.mp4 high jump\nc.mp4 run",
	} {
		refuse(t, text, "a.mp4 has several labels")
	}
	refuse(t, "f 250 1 3 5", `f has several labels, "1 3 5"`)
}

func TestRealNamesAreOneLabelEach(t *testing.T) {
	kinetics, err := ReadLabels("../../models/kinetics400.txt")
	if err != nil || len(kinetics) != 400 {
		t.Fatal(len(kinetics), err)
	}
	var rows []row
	for _, label := range append(kinetics, "running", "1-2 punch", "age 3-5", "4x100 m relay", "50/50", "[no action]", "sit, slowly", "level 2.5", "") {
		rows = append(rows, row{Clip: video.Clip{Label: label}})
	}
	if err := checkSingleLabels(rows); err != nil {
		t.Error(err)
	}
}
