package command

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/leap-app/leap/host/perceive"
)

// Every command here is only text: none is run.

func TestSecretsAreRemoved(t *testing.T) {
	c := NewCleaner("zsh")
	for line := range strings.SplitSeq(`export API_TOKEN=hunter2 ⇒ export API_TOKEN=…
PGPASSWORD='a hunter2' psql -h db ⇒ PGPASSWORD=… psql -h db
tool --password hunter2 --verbose ⇒ tool --password … --verbose
tool --client-secret="hunter2" x ⇒ tool --client-secret=… x
keytool -storepass hunter2
set -gx apiKey hunter2
aws configure set aws_secret_access_key hunter2
npm config set //r.example/:_authToken hunter2
mysql -u root -phunter2 shop ⇒ mysql -u root -p… shop
docker exec -it db mysql -uroot -p'hunter2'
mysql --password hunter2
sshpass -p hunter2 ssh box
docker login -u ann -p hunter2
redis-cli -a hunter2 ping
zip -rP hunter2 a.zip a
curl -su ann:hunter2 https://example.com ⇒ curl -su … https://example.com
curl --user=ann:hunter2 example.com
curl -b 'id=hunter2' example.com
curl -H 'Authorization: Basic hunter2' example.com
curl -H "Cookie: a=1; b=hunter2" example.com
curl -HX-Api-Key:hunter2 example.com
curl -d '{"user":"ann","password":"hunter2"}' example.com
curl -d "{\"password\": \"x hunter2\"}" example.com
curl 'https://example.com/?a=1&access_token=hunter2'
http example.com Authorization: Bearer hunter2
git clone https://ann:hunter2@example.com/a.git ⇒ git clone https://…@example.com/a.git
psql postgres://ann:p@ss/hunter2@db/shop
app --dsn ann:hunter2@db
openssl rsa -passin pass:hunter2
openssl enc -k hunter2
security add-generic-password -a ann -w hunter2
htpasswd -bc file ann hunter2
nmcli dev wifi connect Home password hunter2
kubectl create secret generic x --from-literal=a=hunter2
mysql -e "alter user a identified by 'hunter2'"
echo hunter2 | sudo -S true ⇒ echo … | sudo -S true
printf %s hunter2 | tr -d x | docker login --password-stdin
{ echo hunter2; echo hunter2; } | passwd
(echo hunter2) | passwd
echo hunter2 |& gh auth login --with-token
sudo -S true < <(echo hunter2)
echo hunter2 > ~/.vault-token
echo A=hunter2 >> .env
tool <<< hunter2
cat <<EOF | tool⏎hunter2⏎EOF ⇒ cat <<EOF | tool⏎…
cat <<-'EOF'⏎hunter2⏎EOF
x=$(cat <<EOF⏎hunter2⏎EOF⏎)
tool \⏎ --token \⏎ hunter2
ssh box "sh -c 'TOKEN=hunter2 tool'"
echo "$(mysql -phunter2)"
tool --token 'hunter2
leap run book --param name=hunter2 --yes ⇒ leap run book --param … --yes
bin/leap run --param=name=hunter2
leap config --json set llm.model hunter2
leap config secret set a/b hunter2
echo hunter2 | leap config secret set a/b
tool ghp_hunter2aaaaaaaaaaaaaaaa
tool eyJhunter2aaaaaaaa.bbbb.cccc
tool https://hooks.example/T01/B02/Zk3hunter2Q9xLm4Pq7RtY2w
Xhunter2!`, "\n") {
		line, want, exact := strings.Cut(strings.ReplaceAll(line, "⏎", "\n"), " ⇒ ")
		text, label := c.Clean(line)
		if got := strings.ReplaceAll(text, withheld, "…"); strings.Contains(text+label, "hunter2") || !strings.Contains(text, withheld) || exact && got != want {
			t.Errorf("%q became %q, labelled %q", line, got, label)
		}
	}
	if text, _ := NewCleaner("fish").Clean(`tool --token 'it\'s hunter2' (mysql -phunter2)`); strings.Contains(text, "hunter2") {
		t.Errorf("fish's quoting left %q", text)
	}
}

func TestOrdinaryCommandsAreKeptWhole(t *testing.T) {
	c := NewCleaner("bash")
	for line, want := range map[string]string{
		`git commit -am "Fix the parser's bounds" --author=Ann`: "git commit",
		`mkdir -p src/components/UserProfileCard && cd $_`:      "mkdir",
		`ssh -p 2222 ann@example.com`:                           "ssh",
		`sudo apt-get install -y libgtk-3-dev`:                  "apt-get install",
		`GOOS=linux /usr/bin/go test ./... 2>&1 | tail -5`:      "go test",
		`docker run -p 8080:80 nginx:1.27`:                      "docker run",
		`git clone git@example.com:ann/shop.git`:                "git clone",
		`curl -sSL https://example.com:8443/a?page=2`:           "curl",
		`grep -rn token src | less`:                             "grep",
		`echo private`:                                          "echo",
		`git Private`:                                           "git",
		`open ~/Reports/2031-04-09_sales_v2.xlsx`:               "open",
		`CLIENT=acme`: "",
	} {
		if text, label := c.Clean(line); text != line || label != want {
			t.Errorf("%q became %q, labelled %q", line, text, label)
		}
	}
	for line, want := range map[string]string{" echo a": "", "\n": "", "echo " + strings.Repeat("a ", MaxLine): "echo " + withheld} {
		if text, _ := c.Clean(line); text != want {
			t.Errorf("%.20q became %q", line, text)
		}
	}
}

func pick(r *rand.Rand, n int, parts ...string) (s string) {
	for range n {
		s += parts[r.IntN(len(parts))]
	}
	return s
}

func TestRandomStringsAreWithheld(t *testing.T) {
	c, r, missed := NewCleaner("zsh"), rand.New(rand.NewPCG(1, 2)), 0
	for range 1000 {
		token := pick(r, 32, strings.Split("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_", "")...)
		if text, _ := c.Clean("tool " + token); text == "tool "+token {
			missed++
		}
	}
	if t.Log(missed, "missed"); missed > 10 {
		t.Errorf("%d of 1000 were kept", missed)
	}
}

func TestALeadingSecretStaysOutWhateverFollows(t *testing.T) {
	c, r := NewCleaner("zsh"), rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		line := "TOKEN=hunter2" + pick(r, r.IntN(12), "'", `"`, "`", "$(", "(", ")", `\`, " ", "\n", "|", "<<", ">", ";", "-p", "-", "=", "mysql", "set", "''", "\xff", "é")
		if text, label := c.Clean(line); strings.Contains(text+label, "hunter2") {
			t.Fatalf("%q became %q", line, text)
		}
	}
}

// history makes entries of commands. Those that begin with "2:" are another shell's.
func history(commands ...string) (past []perceive.Entry) {
	for _, c := range commands {
		var e perceive.Entry
		var other bool
		if e.Text, other = strings.CutPrefix(c, "2:"); other {
			e.Place.Window = 2
		}
		past = append(past, e)
	}
	return past
}

func TestGuesses(t *testing.T) {
	for _, c := range []struct{ past, previous, typed, want string }{
		{"add,commit,ls,add,commit,pwd,add", "pwd,add", "", "commit"},
		{"add,2:top,commit,2:w,ls,add,2:df,commit,pwd,add", "pwd,add", "", "commit"},
		{"add,commit,ls,add", "ls,add", "", ""}, // once is not enough
		{"add,commit,ls,add", "ls,add", "c", "commit"},
		{"a,make x,a,make y,a,make x,a,make y,a,make z", "new", "make", ""},
		{"a,b,x,c,b,y,a,b,x,c,b,y", "a,b", "", "x"},
		{"a,b" + withheld + ",a,b" + withheld + ",a,b" + withheld + ",a", "a", "b", ""},
		{"a,b\nc,a,b\nc,a,b\nc,a", "a", "", ""},
	} {
		got := ""
		for _, g := range Guesses(history(strings.Split(c.past, ",")...), strings.Split(c.previous, ",")) {
			if got == "" && strings.HasPrefix(c.typed, g.Typed) && strings.HasPrefix(g.Command, c.typed) {
				got = g.Command
			}
		}
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func BenchmarkGuesses(b *testing.B) {
	var commands []string
	for i := range 1000 {
		commands = append(commands, fmt.Sprint("git checkout feature/", i*i%401))
	}
	past := history(commands...)
	for b.Loop() {
		Guesses(past, commands[998:])
	}
}
