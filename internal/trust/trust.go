// Package trust turns a run's token into mutual TLS. Both ends derive both keys from the token, so
// there is no authority to set up, and the token itself never crosses the network.
package trust

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"strings"

	"example.com/sounder/pkg/badinput"
)

// Variable names the environment variable that may hold the token.
const Variable = "SOUNDER_TOKEN"

// minLength is what 128 bits take in base 64.
const minLength = 22

// ErrWrongToken is the handshake's error when the other end has another token.
var ErrWrongToken = badinput.Mark(errors.New("wrong token: it is not the one that the coordinator has"))

// Token is the secret that admits a worker.
type Token string

// NewToken draws a token of 130 bits.
func NewToken() Token { return Token(rand.Text()) }

// ParseToken reads a token as a file or the environment holds it.
func ParseToken(text string) (Token, error) {
	if text = strings.TrimSpace(text); len(text) < minLength {
		return "", badinput.Errorf("wrong token: it has %d characters, and a token has at least %d random ones", len(text), minLength)
	}
	return Token(text), nil
}

// Coordinator returns the listening end's configuration.
func (t Token) Coordinator() *tls.Config {
	config := t.config("coordinator", "worker")
	config.ClientAuth, config.SessionTicketsDisabled = tls.RequireAnyClientCert, true
	return config
}

// Worker returns the dialling end's configuration.
func (t Token) Worker() *tls.Config {
	config := t.config("worker", "coordinator")
	// There is no chain or host name to check: VerifyConnection pins the key.
	config.InsecureSkipVerify = true
	return config
}

func (t Token) config(own, peer string) *tls.Config {
	key, peerKey := t.key(own), t.key(peer).Public().(ed25519.PublicKey)
	blank := new(x509.Certificate)
	certificate := must(x509.CreateCertificate(rand.Reader, blank, blank, key.Public(), key))
	return &tls.Config{
		MinVersion:                  tls.VersionTLS13,
		Certificates:                []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}},
		DynamicRecordSizingDisabled: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			if len(state.PeerCertificates) == 0 || !peerKey.Equal(state.PeerCertificates[0].PublicKey) {
				return ErrWrongToken
			}
			return nil
		},
	}
}

func (t Token) key(role string) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(must(hkdf.Key(sha256.New, []byte(t), nil, "sounder "+role, ed25519.SeedSize)))
}

// must is for calls that fail only on arguments which are constants here.
func must(result []byte, err error) []byte {
	if err != nil {
		panic(err)
	}
	return result
}
