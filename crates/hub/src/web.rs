//! Requests that follow redirects and wait out a busy server, and keep a token where it belongs.

use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, io, thread};

use gsmax_observe::{Event, Observer};
use ureq::http::{HeaderMap, Method, Request, Response, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Error, Proxy};
use url::{Origin, Url};

/// No connection lasts longer, so one that has stalled is replaced.
const CONNECTION_TIME: Duration = Duration::from_secs(60);
const REDIRECTS: usize = 10;
const RETRIES: u32 = 5;
const LONGEST_WAIT_SECONDS: u64 = 300;

/// A client of the web. It has no `Debug`, since it may hold a secret.
pub struct Web {
    agent: Agent,
    /// A token, after the origin that alone may see it.
    token: Option<(Origin, String)>,
}

impl Default for Web {
    /// It trusts the system's certificates, as it must behind a company's proxy.
    fn default() -> Self {
        // The default provider takes far longer to build, and is larger.
        #[allow(deprecated, reason = "ureq has no other way to name a provider")]
        let ring = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(ring);
        let config = Agent::config_builder()
            .tls_config(tls.root_certs(RootCerts::PlatformVerifier).build())
            .timeout_global(Some(CONNECTION_TIME))
            .http_status_as_error(false)
            .max_redirects(0);
        Self { agent: config.build().new_agent(), token: None }
    }
}

impl Web {
    /// Sends a bearer token to the scheme, host and port of `site`, and nowhere else.
    #[must_use]
    pub(crate) fn with_token(self, site: &str, token: String) -> Self {
        Self { token: Url::parse(site).ok().map(|site| (site.origin(), token)), ..self }
    }

    pub(crate) fn has_token(&self) -> bool {
        self.token.is_some()
    }

    /// The answer for the bytes of `url` from `first` on.
    pub(crate) fn get(
        &self,
        url: &str,
        first: u64,
        observer: &dyn Observer,
    ) -> Result<Response<Body>, Error> {
        let range = format!("bytes={first}-");
        self.follow(&Method::GET, url, ["Range", &range], &mut |_| true, observer)
    }

    /// The last answer to a HEAD request, whatever its status. A redirect is followed if `go_on`.
    pub(crate) fn head(
        &self,
        url: &str,
        go_on: &mut dyn FnMut(&Response<Body>) -> bool,
        observer: &dyn Observer,
    ) -> Result<Response<Body>, Error> {
        self.follow(&Method::HEAD, url, ["Accept-Encoding", "identity"], go_on, observer)
    }

    fn follow(
        &self,
        method: &Method,
        url: &str,
        header: [&str; 2],
        go_on: &mut dyn FnMut(&Response<Body>) -> bool,
        observer: &dyn Observer,
    ) -> Result<Response<Body>, Error> {
        let mut url = Url::parse(url).map_err(|_| Error::BadUri(url.into()))?;
        for _ in 0..REDIRECTS {
            let answer = self.patiently(method, &url, header, observer)?;
            match answer.headers().get("location").and_then(|it| it.to_str().ok()) {
                Some(next) if answer.status().is_redirection() && go_on(&answer) => {
                    url = url.join(next).map_err(|_| Error::BadUri(next.into()))?;
                }
                _ => return Ok(answer),
            }
        }
        Err(Error::TooManyRedirects)
    }

    fn patiently(
        &self,
        method: &Method,
        url: &Url,
        [name, value]: [&str; 2],
        observer: &dyn Observer,
    ) -> Result<Response<Body>, Error> {
        let uri = &url.as_str().parse::<Uri>().map_err(|_| Error::BadUri(url.to_string()))?;
        let mut retries = 0;
        loop {
            let mut request = Request::builder().method(method).uri(uri).header(name, value);
            if let Some((_, token)) = self.token.as_ref().filter(|it| it.0 == url.origin()) {
                request = request.header("Authorization", format!("Bearer {token}"));
            }
            let request = self.agent.configure_request(request.body(())?).proxy(proxy(uri)?);
            let answer = self.agent.run(request.build())?;
            let status = answer.status();
            if !matches!(status.as_u16(), 408 | 429 | 500 | 502..=504) || retries == RETRIES {
                return Ok(answer);
            }
            let asked = asked_wait(answer.headers());
            let seconds = asked.unwrap_or((1 << retries).min(8)).min(LONGEST_WAIT_SECONDS);
            let host = uri.host().unwrap_or_default();
            observer
                .on(Event::Note(&format!("{host} answers {status}; asking again in {seconds} s")));
            let end = Instant::now() + Duration::from_secs(seconds);
            while Instant::now() < end {
                if observer.is_cancelled() {
                    return Err(Error::Io(io::ErrorKind::Interrupted.into()));
                }
                thread::sleep(Duration::from_millis(50));
            }
            retries += 1;
        }
    }
}

/// The seconds that a busy server asks for. The hub writes `RateLimit: "api";r=0;t=55`.
fn asked_wait(headers: &HeaderMap) -> Option<u64> {
    let header = |name| headers.get(name)?.to_str().ok();
    let until_reset = || {
        let mut fields = header("ratelimit")?.split([';', ',']).filter_map(|it| it.split_once('='));
        let (_, seconds) = fields.find(|(key, _)| key.trim() == "t")?;
        // The figure is rounded down.
        Some(seconds.trim().parse::<u64>().ok()?.saturating_add(1))
    };
    until_reset().or_else(|| header("retry-after")?.parse().ok())
}

/// As Python chooses: by the scheme, and with lower-case names first. ureq would take any of them.
fn proxy(uri: &Uri) -> Result<Option<Proxy>, Error> {
    let names = [uri.scheme_str().unwrap_or_default(), "all"].map(|it| format!("{it}_proxy"));
    let value = |name: &String| env::var(name).or_else(|_| env::var(name.to_uppercase())).ok();
    let is_exempt = Proxy::try_from_env().is_some_and(|any| any.is_no_proxy(uri));
    let chosen = names.iter().filter_map(value).find(|it| !it.is_empty() && !is_exempt);
    chosen.map(|address| Proxy::new(&address)).transpose()
}
