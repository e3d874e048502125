// Model-written cases for the answer check. In a table, each line is a reference, then ` :: `, then answers parted by ` ;; `.
export const pairsOf = (table: string) =>
  table
    .split("\n")
    .filter((line) => line.trim())
    .flatMap((line) => {
      const [reference, answers] = line.trim().split(" :: ");
      return answers.split(" ;; ").map((answer) => [answer, reference]);
    });

const r = String.raw;

export const EQUAL = {
  "notation and turns of phrase": r`
    18 :: \text{18 dollars} ;; \text{She makes \$18 every day.} ;; \text{Day } 18 ;; \large 18 ;; 18 \text{ when } x=2 ;; \lim_{x\to 0} f(x) = 18 ;; E[X] = 18 ;; 18\,\Omega
    0.5 :: 0,5 ;; \nicefrac{1}{2} ;; \cos\angle ABC = \frac12 ;; AB:BC = 1:2
    \\frac{x}{2} :: 0.5x
    3<sup>x</sup> :: 3^x
    \frac13 :: 0.333\ldots ;; \frac13 \approx 0.33
    1,2,3,4,5,6 :: 1,2,\ldots,6
    (1,2),(-1,-2) :: \pm(1,2)
    (1,1,2),(1,2,1),(2,1,1) :: (1,1,2) \text{ and its permutations}
    1,5 :: \text{Maximum} = 5, \text{Minimum} = 1
    f(n)=n, g(n)=1 :: (f(n), g(n)) = (n, 1)
    f(x)=x :: t \mapsto t ;; f(x)=x \quad \forall x \in \mathbb{Q}
    a_n=2^n-1 :: a_k=2^k-1
    y+1=2x^2 :: 2x^2-1
    \left[\frac{n}{2}\right] :: \lfloor n/2 \rfloor
    x \neq 2 :: \text{all real numbers except } 2
    \text{All even } n :: n \text{ is even}
    \text{No, it is impossible.} :: \text{No}
    \text{Anna wins.} :: \text{Anna}
    150 \text{ minutes} :: 2\text{ hours and }30\text{ minutes}`,
  "integers and fractions": r`
    32349 :: 32,\! 349 ;; 32{,}349 ;; 32\,349 ;; 32,349 ;; 32349.0 ;; +32349
    \frac{3}{8} :: 0.375 ;; .375 ;; 6/16 ;; \tfrac38 ;; \frac 3 8 ;; 37.5\% ;; 3:8 ;; 3 \div 8 ;; {3 \over 8}
    -\frac{7}{2} :: -3\frac{1}{2} ;; -3 \frac12 ;; \frac{7}{-2} ;; -3.5 ;; - \dfrac {7}{2} ;; -3 1/2
    \frac{1}{6} :: 0.1\overline{6} ;; 0.1\dot{6} ;; 0.166667 ;; 6^{-1}
    2^{100} :: 1267650600228229401496703205376 ;; 4^{50} ;; 2^100 ;; 2 \cdot 2^{99} ;; 2**100
    2^{2024}-1 :: 4^{1012} - 1 ;; (2^{1012}-1)(2^{1012}+1)
    9^{9^{9}} :: 9^{9^9}
    4.27 \times 10^{-5} :: 0.0000427 ;; 4.27e-5 ;; 42.7 \cdot 10^{-6} ;; 4.27 x 10^-5 ;; 4.27 × 10⁻⁵
    0.30000000000000004 :: 0.3
    0.333333 :: \frac13
    \frac{1+\sqrt{97}}{8} \approx 1.36 :: 1.36 ;; \frac{\sqrt{97}}{8} + \frac18
    \sqrt{2} :: \sqrt{2} \approx 1.41 ;; 1.41421
    \infty :: +\infty ;; ∞ ;; \text{infinity}`,
  algebra: r`
    x+1 :: 1+x ;; (x+1) ;; \frac{2x+2}{2} ;; x - (-1)
    x^2-2x+1 :: (x-1)^2 ;; (1-x)(1-x) ;; 1 - 2x + x² ;; x**2 - 2*x + 1
    \frac{n(n+1)}{2} :: \binom{n+1}{2} ;; \frac12 n^2 + \frac n2 ;; n(n+1)/2 ;; C_{n+1}^{2} ;; \frac{1}{2}\left[n^2+n\right]
    2ab :: 2ba ;; 2 a \cdot b ;; a(2b)
    xy :: yx
    \frac{mv^2}{2} :: \frac{1}{2} m v^2 ;; 0.5mv^2
    \frac{\pi r^2 h}{3} :: \frac13 \pi h r^2 ;; πr²h/3
    a_1 + (n-1)d :: a_{1} + nd - d
    |x-1| :: |1-x| ;; \sqrt{(x-1)^2} ;; \left| x - 1 \right|
    \sin 2x :: 2\sin x\cos x ;; 2 \sin(x) \cos(x) ;; 2sin(x)cos(x)
    \sec^2\theta :: 1 + \tan^2 θ
    \ln 8 :: 3\ln 2 ;; \ln(2) + \ln(4)
    \log_2 3 :: \frac{\ln 3}{\ln 2} ;; \log_4 9
    e^{2x} :: (e^x)^2 ;; \exp(2x)
    2e-1 :: -1 + 2e
    (-1)^{n+1} :: -(-1)^n ;; (-1)^{n-1}
    \lfloor \frac{n}{2} \rfloor + 1 :: \left\lfloor \frac{n+2}{2} \right\rfloor
    \frac{x^3}{3} + C :: C + \frac13 x^3 ;; \frac{x^3}{3} + c
    \arctan 1 :: \frac{\pi}{4} ;; \tan^{-1}(1)
    \arcsin\frac{3}{5} :: \arccos\frac45 ;; \arctan\frac34`,
  "roots, powers, factorials and binomials": r`
    \frac{\sqrt{2}}{2} :: \frac{1}{\sqrt2} ;; 2^{-1/2} ;; \sqrt{0.5} ;; \sin 45^\circ ;; 1/√2
    3\sqrt{13} :: \sqrt{117} ;; 3 sqrt(13) ;; \sqrt{13} \times 3
    1+\sqrt{2} :: \sqrt{3+2\sqrt{2}} ;; \frac{1}{\sqrt{2}-1}
    -2 :: \sqrt[3]{-8}
    \sqrt[3]{4} :: 2^{2/3} ;; 2^{\frac{2}{3}}
    120 :: 5! ;; \binom{10}{3} ;; {10 \choose 7} ;; \frac{6!}{6}
    2004! :: 2004 \cdot 2003!
    \frac{d !}{2 k(d-k) !} :: \dfrac{\dbinom{d}{k} (k - 1)!}{2}
    \frac{(2n)!}{2^n n!} :: (2n-1)!!
    3^n - 2^{n+1} + 5^{n-1} :: \frac{5^n}{5} + 3^n - 2 \cdot 2^n
    x\ln x - \sqrt{x} + e^{2x}\sin x :: \ln(x^x) - x^{1/2} + \sin(x)(e^x)^2
    2^{n+1}-2 :: 2(2^n - 1)
    \sqrt{x} :: x^{1/2} ;; x^{0.5}`,
  "complex numbers": r`
    6-5i :: -5i + 6 ;; 6 - 5\mathrm{i} ;; 6 - 5 i
    2i :: (1+i)^2 ;; \sqrt{-4} ;; 2e^{i\pi/2}
    \frac{1}{2}+\frac{\sqrt{3}}{2}i :: \frac{1+i\sqrt3}{2} ;; \cos\frac{\pi}{3} + i\sin\frac{\pi}{3}`,
  angles: r`
    \frac{\pi}{6} :: 30^\circ ;; 30° ;; 30 \text{ degrees} ;; pi/6 ;; \frac{\pi}{6} \text{ radians}
    135^{\circ} :: 135 ;; \frac{3\pi}{4} ;; \angle ABC = 135^\circ ;; \frac{3\pi}{4} \text{ rad}
    22.5^\circ :: 22^\circ 30'`,
  "sets, lists and ±": r`
    3,5,7 :: 3,7,5 ;; \{7, 5, 3\} ;; 3, 5, \text{ and } 7 ;; x = 3 \text{ or } x = 5 \text{ or } x = 7 ;; x = 3, 5, 7 ;; x_1=7, x_2=5, x_3=3 ;; x \in \{3,5,7\} ;; 3; 5; 7
    1 \pm \sqrt{19} :: 1+\sqrt{19}, 1-\sqrt{19} ;; x = 1 ± √19 ;; \frac{2 \pm \sqrt{76}}{2}
    -2, 2, 0 :: 0, \pm 2 ;; \{0, \pm 2\}
    (3,2),(-3,2),(3,-2),(-3,-2) :: (\pm 3, \pm 2)
    (1,2),(2,1) :: (x,y) = (2,1), (1,2) ;; x=1, y=2 \text{ or } x=2, y=1 ;; \{(2,1),(1,2)\} ;; (x, y) \in \{(2,1),(1,2)\}
    \emptyset :: \varnothing ;; \{\} ;; \text{no solution}
    $8$,$4$ :: 4, 8
    1,000, 2,000 :: 2000, 1000
    f(x)=x \text{ or } f(x)=-x :: f(x) = \pm x ;; f(t) = -t, f(t) = t
    A, C :: C, A ;; \text{A and C}
    \text{Ann and Bob} :: \text{Bob and Ann}`,
  "tuples and matrices": r`
    (2,\frac{7}{2}) :: (2, 3.5) ;; \left( 2,\ \dfrac72 \right) ;; x = 2, y = 3.5 ;; y = 3.5, x = 2 ;; P(2, 3.5) ;; P = (2, 3.5)
    (1,234) :: (1, 234)
    (1,2,3) :: [1,2,3] ;; \langle 1,2,3 \rangle ;; \begin{pmatrix} 1 \\ 2 \\ 3 \end{pmatrix}
    \begin{pmatrix} 1 & 1/2 \\ 0 & -1 \end{pmatrix} :: \begin{bmatrix}1&0.5\\0&-1\\\end{bmatrix} ;; [[1, 0.5], [0, -1]] ;; \left(\begin{array}{cc}1&\frac12\\0&-1\end{array}\right) ;; \frac12\begin{pmatrix}2&1\\0&-2\end{pmatrix}
    a=1, b=2 :: b = 2 \text{ and } a = 1 ;; (a,b) = (1,2) ;; (1,2) ;; 1, 2 ;; \begin{cases} a = 1 \\ b = 2 \end{cases}
    a=b=c=1 :: (1,1,1)
    1:2:3 :: 1 : 2 : 3 ;; 2:4:6`,
  "intervals and inequalities": r`
    x \in [-2,7] :: [-2,7] ;; -2 \le x \le 7 ;; 7 \geq x \geq -2 ;; \{x \mid -2 \leqslant x \leqslant 7\} ;; x \ge -2 \text{ and } x \le 7
    a \geq 0 :: [0,\infty) ;; [0, +∞) ;; 0 \le a ;; a >= 0
    (-\infty,1)\cup(2,\infty) :: x<1 \text{ or } x>2 ;; (2,\infty)\cup(-\infty,1) ;; \mathbb{R} \setminus [1,2] ;; (-inf, 1) U (2, inf) ;; (-\infty,1), (2,\infty) ;; \{x | x < 1 \text{ or } x > 2\}
    x \ne 3 :: (-\infty,3)\cup(3,\infty) ;; \mathbb{R} - \{3\}
    (0,1)\cup(1,\infty) :: x > 0, x \neq 1 ;; \{x : x>0 \text{ and } x \ne 1\}
    (-\infty,-2]\cup\{1\} :: a \le -2 \text{ or } a = 1
    (-\infty,\infty) :: \mathbb{R} ;; \text{all real numbers} ;; x \in \mathbb{R}
    ]0; 3] :: 0 < x \le 3
    [k\pi, k\pi+1](k\in Z) :: [\pi k, 1 + \pi k]
    (a, 2a] :: a < x \le 2a
    (0, \frac{\pi}{2}) :: 0 < \theta < \frac{\pi}{2} ;; 0^\circ < \theta < 90^\circ
    [k\pi, k\pi+\frac{\pi}{2}], k \in \mathbb{Z} :: [n\pi, \frac{\pi}{2} + n\pi] \ (n \in Z)
    b < a < c :: c > a > b
    a > b :: b < a ;; a - b > 0`,
  "equations and named values": r`
    k=n+1 :: n+1 ;; k = 1 + n
    5 :: x = 5 ;; \text{Area} = 5 ;; f(2) = 5 ;; AB = 5 ;; 2 + 3 = 5 ;; x = \frac{10}{2} = 5 ;; \text{The maximum is } 5 ;; a_{10} = 5
    y=2x+1 :: 2x - y + 1 = 0 ;; y - 3 = 2(x - 1) ;; f(x) = 2x+1 ;; 2x+1 ;; x = \frac{y-1}{2}
    \frac{x^2}{4}+y^2=1 :: x^2 + 4y^2 = 4 ;; 1 = y^2 + \frac{x^2}{4}
    x+y=1 \text{ or } x=2 :: x = 2 \text{ or } y = 1 - x
    f(x)=x^2+c :: f(n) = n^2 + c ;; f(x) = x^2 + c \text{ for some constant } c ;; f(x) = x^2 + a, \text{ where } a \text{ is a constant}
    f(x)=x \text{ for all } x \in \mathbb{R} :: f(x) = x
    a_{n}=2n-1 :: a_n = 2n-1 \ (n \in \mathbb{N}^*) ;; -1 + 2n \text{ for } n \geq 1
    f(x) \equiv 0 :: f(x) = 0
    8 \text{ (when } x = 2) :: 8
    \lceil n / 2\rceil + \operatorname{tg} x :: \tan x + \left\lceil \frac{n}{2} \right\rceil
    S = 5 :: \text{area} = 5
    a_n = \begin{cases} 1, & n=1 \\ 2n, & n \ge 2 \end{cases} :: \begin{cases} n \cdot 2 & \text{if } n \geq 2 \\ 1 & \text{if } n = 1 \end{cases}
    y = \pm\frac{3}{4}x :: 3x \pm 4y = 0
    x \equiv 1 \pmod 4 :: x \equiv 1 \ (\text{mod } 4)
    \frac12\vec{a} + \vec b :: \overrightarrow{b} + \frac{\overrightarrow{a}}{2}
    \{x | x = k\pi, k \in Z\} :: x = n\pi, n \in \mathbb{Z}
    \frac {{e}^{2}}{ \sqrt {3}} :: \frac{\sqrt3 \mathrm{e}^2}{3}
    0.5 :: \frac12 \text{ or } 0.5 ;; \frac12 \text{ (or 50\%)}
    (3t, 1-t) :: (3k, 1-k) \text{ for any integer } k`,
  "other bases": r`
    52_8 :: 52_{8} ;; (52)_8 ;; 52 \text{ (base 8)} ;; 101010_2 ;; 42
    1F_{16} :: \text{1F}_{16}`,
  units: r`
    1,000 J :: 1000 J ;; 1000 ;; 1 \text{ kJ} ;; 10^3 \, \mathrm{J} ;; 1000 \text{ joules}
    5 MeV :: 5 \text{ MeV} ;; 5
    12 \text{ cm}^2 :: 12 ;; 12 \text{ square centimeters} ;; 12\,\mathrm{cm^2} ;; 12 cm²
    9.8 m/s^2 :: 9.8 \, \text{m/s}^2 ;; 9.8 \mathrm{~m} \cdot \mathrm{s}^{-2}
    36 km/h :: 10 \text{ m/s} ;; 36 \text{ kilometers per hour}
    \$18.90 :: 18.9 ;; 18.90 \text{ dollars} ;; 1890 \text{ cents}
    4\pi :: 4\pi \text{ square units} ;; 4\pi \text{ cm}^3
    Rs. 500 :: 500
    3 \frac{1}{3} \text{ hours} :: 3 \text{ hours } 20 \text{ minutes}
    7:30 AM :: 7:30
    15th Day :: 15 ;; 15^{\text{th}}
    12 :: 12 \text{ 个} ;; 12 \text{ (ways)} ;; 12 \text{ times}
    \text{4:30 p.m.} :: 4:30 \text{ PM}`,
  "yes or no": r`
    Yes :: \text{yes} ;; \text{Yes, u is constant.} ;; \text{True}
    false :: \text{No}`,
};

export const UNEQUAL = {
  "a rounding and its exact value": r`
    0.333 :: \frac13 ;; \frac13 \approx 0.333
    21.93 :: 21\frac{13}{14}`,
  "phrases that say something else": r`
    4 :: 2 \text{ when } x=4 ;; 4 \text{ for even } n ;; 4 \text{ onwards} ;; \text{Nobody has 4 apples} ;; \text{She has 4 or more}
    (1,2,3),(2,3,1),(3,1,2) :: (1,2,3) \text{ and its permutations}
    5,1 :: \text{Maximum} = 1, \text{Minimum} = 5
    3,4 :: q=3, p=4
    12 \text{ boys and } 8 \text{ girls} :: \text{girls}=12, \text{boys}=8
    \text{All even } n :: n \text{ is odd}
    The maximum is 5 and the minimum is 2. :: 2 ;; 5
    \text{Yes, if n is even.} :: \text{Yes}
    \text{Anna loses.} :: \text{Anna}`,
  "near spellings": r`
    \sqrt{2}x :: \sqrt{2x}
    \frac{1}{2}\pi :: \frac{1}{2\pi}
    e^{2}x :: e^{2x}
    x^{12} :: x^{1}2
    23 :: 2 3 ;; 2 \cdot 3 ;; 2(3) ;; 2, 3 ;; 2\quad 3
    \frac{1}{2x} :: \frac{1}{2}x ;; 1/2 x
    1 :: 2\frac{1}{2} ;; \text{no one} ;; \frac00 ;; 0^0 ;; \frac{\infty}{\infty}
    2.1 :: 2,1
    2024-05-01 :: 2024-01-05
    ①③ :: 13
    7:30 AM :: 7:30 \text{ pm}
    Paris :: \text{Pairs} ;; \text{not Paris} ;; \text{Paris or Lyon}
    ABC :: BCA
    \text{no} :: \text{on} ;; \text{yes or no} ;; \text{no, yes}
    \text{red, green} :: \text{green, red}
    R+r :: 2r ;; 2R
    \text{Yes, 5} :: \text{Yes, 6} ;; \text{Yes}
    3:45 :: \frac{1}{15} ;; 3:46
    \frac{n}{2} :: [n/2] ;; \lfloor n/2 \rfloor
    \csc x :: \sin^{-1} x`,
  "near values": r`
    2^{100} :: 2^{100}+1 ;; 2^{100} + \sqrt{2} ;; 1.2676506 \times 10^{30}
    10^{10} :: \sqrt{10^{20}+1}
    2^{1000}\pi :: (2^{1000}+1)\pi
    e^{100} :: e^{100} + 1
    \sqrt{2} :: \sqrt{2} + 10^{-30} ;; \sqrt{2} + 10^{-300} ;; (1 + 10^{-300})\sqrt{2} ;; 1.414 ;; \frac{665857}{470832} ;; -\sqrt{2}
    0 :: e^{-1000} ;; 10^{-400} ;; \frac{1}{9^{9^9}} ;; \sin(10^{-200}) ;; \emptyset
    9^{9^{9}} :: 8^{8^{8}} ;; 9^{9^9}+1 ;; \infty
    (10^{6})! :: (10^6+1)!
    \pi :: 3.14 ;; \frac{22}{7} ;; \frac{355}{113}
    0.33 :: \frac13 ;; 5 \approx 0.33
    1.25 :: \sqrt{\pi/2}
    299.94 :: 300
    4.27 \times 10^{-5} :: 8.54 x 10^-6
    \infty :: -\infty`,
  functions: r`
    |x| :: x ;; -x
    |x-100| :: 100 - x
    \sqrt{x^2} :: x
    \ln|x| :: \ln x
    \ln x :: \log_2 x ;; \lg x
    \max(a,b) :: a ;; b
    x+1 :: y+1 ;; x+1+10^{-40} ;; X+1
    \lfloor \frac{n}{100} \rfloor :: \lfloor \frac{n+1}{100} \rfloor ;; \lceil \frac{n}{100} \rceil - 1
    (-1)^n :: 1 ;; -1 ;; (-1)^{n+1}
    \binom{n}{k} :: \binom{k}{n} ;; \binom{n}{k+1}
    \binom{n}{50} :: \binom{n}{51} ;; 0
    f(2)+f(3) :: f(5) ;; f(1)+f(4)
    a_{n+1} :: a_n + 1
    \frac{x^3}{3}+C :: \frac{x^3}{3}
    n :: n \text{ odd}
    2k :: 2000 ;; 2
    2m+1 :: 3
    3 + 4i :: 3 - 4i ;; 5 ;; 7`,
  structures: r`
    (1,2) :: (2,1) ;; [1,2] ;; (1,2] ;; \{1,2\} ;; (1,2,0) ;; 1 ;; y=1, x=2 ;; (1,2),(2,1) ;; \frac12
    1,2,3 :: 1,2 ;; 1,2,3,4 ;; 1,2,2 ;; 1,1,2,3 ;; 123
    2 :: \pm 2 ;; 2, 3 ;; x = 2 \text{ or } x = 3 ;; x \ne 2 ;; x \ge 2 ;; (2, 2) ;; 2x = 4 ;; x^2 = 2
    \pm 2 :: 2
    x=1, y=2 :: x=2, y=1 ;; 2, 1 ;; x=1
    [0,1) :: [0,1] ;; (0,1) ;; 0 < x \le 1 ;; [0,1) \cup [0,\frac12) ;; 0, 1
    x > 2 :: x \ge 2 ;; x < 2 ;; y > 2 ;; 2 ;; x > 2 \text{ or } x > 3 ;; x > 1, x > 2
    x<1 \text{ or } x>2 :: 1<x<2 ;; x < 1 ;; 2 < x < 1 ;; x < 1 \text{ and } x > 2
    a > b :: a < b ;; b - a > 0 ;; a \ge b
    \begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} :: \begin{pmatrix} 1 & 3 \\ 2 & 4 \end{pmatrix} ;; (1,2,3,4) ;; \begin{vmatrix} 1 & 2 \\ 3 & 4 \end{vmatrix}
    0 :: 2x + 5y + 9 = 0
    2x + 5y + 9 = 0 :: 0 ;; 0 = 0 ;; x = x ;; 2x+5y+9 ;; 2x+5y-9=0 ;; x(2x+5y+9) = 0
    x=5 :: y=5 ;; 2x = 10
    k\pi, k \in \mathbb{Z} :: k\pi, k \in \mathbb{N} ;; 2k\pi, k \in \mathbb{Z}
    52_8 :: 52_9 ;; 53_8`,
  units: r`
    5 km :: 5 \text{ m} ;; 5 \text{ kg} ;; 5 \text{ km}^2 ;; 5 \text{ km/h}
    5 \text{ apples} :: 5 \text{ pears}
    \$18 :: 18 \text{ cents}
    30^\circ :: 30 \text{ radians} ;; \frac{\pi}{3}
    3 \text{ pm} :: 3 \text{ am}
    18 :: 18 \text{ million} ;; 18 \text{ squared} ;; 18 \text{ is wrong} ;; 18 \text{ and a half} ;; 18 \text{ at least} ;; \text{not } 18 ;; 18 \text{ tenths} ;; 18ab ;; 18 \sin ;; \text{The answer is not } 18`,
};
